// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --tosa-to-tensor -o /dev/null
// XFAIL: *

// [mlir] --tosa-to-tensor crashes in shape::AssumingAllOp::fold: cast<BoolAttr> failed
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::shape::AssumingAllOp::fold","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<BoolAttr>"}

module {
  func.func @s0() {
    %0 = ub.poison : !shape.witness
    %1 = shape.assuming_all %0
    return
  }
}
