// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-vector-to-scf -o /dev/null
// XFAIL: *

// [mlir] --convert-vector-to-scf crashes in TransferReadPermutationLowering::matchAndRewriteMaskableOp: assertion `succeeded( ConcreteT::verifyInvariants(getDefaultDiagnosticEmitFn(ctx), args...))`
// mlirfuzz-signature: {"kind":"assertion","place":"TransferReadPermutationLowering::matchAndRewriteMaskableOp","message":"succeeded( ConcreteT::verifyInvariants(getDefaultDiagnosticEmitFn(ctx), args...))","site":"mlir::detail::StorageUserBase::get"}

#map = affine_map<(d0, d1, d2) -> (d2, d0, d1)>
module {
  func.func @s9(%arg0: tensor<5x4x2xvector<2xi32>>, %arg1: index, %arg2: vector<2xi32>) -> vector<2x5x2x2xi32> {
    %0 = vector.transfer_read %arg0[%arg1, %arg1, %arg1], %arg2 {in_bounds = [true, true, true], permutation_map = #map} : tensor<5x4x2xvector<2xi32>>, vector<2x5x2x2xi32>
    return %0 : vector<2x5x2x2xi32>
  }
}
