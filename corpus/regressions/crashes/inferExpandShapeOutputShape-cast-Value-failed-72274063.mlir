// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --pass-pipeline='builtin.module(func.func(tosa-to-linalg))' -o /dev/null
// XFAIL: *

// [mlir] --tosa-to-linalg crashes in inferExpandShapeOutputShape: cast<Value> failed
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::inferExpandShapeOutputShape","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<Value>"}

module {
  func.func @s2(%arg0: tensor<2x4xi64>) {
    %0 = tosa.reduce_min %arg0 {axis = 1 : i32} : (tensor<2x4xi64>) -> tensor<2x?xi64>
    return
  }
}
