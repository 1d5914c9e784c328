// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-scf-to-spirv -o /dev/null
// XFAIL: *

// [mlir] --convert-scf-to-spirv crashes in convertMemrefType: assertion "ArrayType needs at least one element"
// mlirfuzz-signature: {"kind":"assertion","place":"convertMemrefType","message":"elementCount && \"ArrayType needs at least one element\"","site":"mlir::spirv::ArrayType::get"}

module {
  func.func private @s2(memref<4294967296x4x1x5xf32, #spirv.storage_class<StorageBuffer>>)
}
