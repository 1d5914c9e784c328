// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-memref-to-emitc -o /dev/null
// XFAIL: *

// [mlir] --convert-memref-to-emitc crashes in ConvertGlobal::matchAndRewrite: cast<ElementsAttr> failed
// mlirfuzz-signature: {"kind":"assertion","place":"ConvertGlobal::matchAndRewrite","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<ElementsAttr>"}

module {
  memref.global @s0 : memref<f32> = uninitialized
}
