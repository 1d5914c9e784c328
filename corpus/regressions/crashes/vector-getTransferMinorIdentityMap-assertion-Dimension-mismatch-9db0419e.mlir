// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --flatten-memref -o /dev/null
// XFAIL: *

// [mlir] --flatten-memref crashes in vector::getTransferMinorIdentityMap: assertion "Dimension mismatch"
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::vector::getTransferMinorIdentityMap","message":"dims >= results && \"Dimension mismatch\"","site":"mlir::AffineMap::getMinorIdentityMap"}

module {
  func.func @s0(%arg0: memref<4x2xf32>, %arg1: index, %arg2: vector<4x2xf32>) {
    vector.transfer_write %arg2, %arg0[%arg1, %arg1] {in_bounds = [true, true]} : vector<4x2xf32>, memref<4x2xf32>
    llvm.return
  }
}
