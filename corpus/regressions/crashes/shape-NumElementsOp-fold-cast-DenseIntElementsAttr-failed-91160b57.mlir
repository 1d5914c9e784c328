// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --shape-to-shape-lowering -o /dev/null
// XFAIL: *

// [mlir] --shape-to-shape-lowering crashes in shape::NumElementsOp::fold: cast<DenseIntElementsAttr> failed
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::shape::NumElementsOp::fold","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<DenseIntElementsAttr>"}

module {
  func.func @s0() {
    %0 = ub.poison : tensor<4xindex>
    %1 = shape.num_elements %0 : tensor<4xindex> -> index
    return
  }
}
