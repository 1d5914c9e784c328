// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --remove-dead-values -o /dev/null
// XFAIL: *

// [mlir] --remove-dead-values crashes in shape::getShapeVec: cast<ShapedType> failed
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::shape::getShapeVec","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<ShapedType>"}

module {
  func.func @s6(%arg0: !shape.value_shape, %arg1: !shape.shape) {
    %0 = shape.shape_of %arg0 : !shape.value_shape -> !shape.shape
    %1 = shape.cstr_broadcastable %0, %arg1 : !shape.shape, !shape.shape
    return
  }
}
