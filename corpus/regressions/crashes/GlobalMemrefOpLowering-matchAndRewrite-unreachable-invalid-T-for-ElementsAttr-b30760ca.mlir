// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-to-llvm -o /dev/null
// XFAIL: *

// [mlir] --convert-to-llvm crashes in GlobalMemrefOpLowering::matchAndRewrite: unreachable "invalid `T` for ElementsAttr::getValues"
// mlirfuzz-signature: {"kind":"unreachable","place":"GlobalMemrefOpLowering::matchAndRewrite","message":"invalid `T` for ElementsAttr::getValues","site":"BuiltinAttributeInterfaces.h"}

module {
  memref.global @s0 : memref<i32> = dense_resource<__elided__>
}
