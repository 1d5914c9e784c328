// RUN: mlir-opt %s --convert-vector-to-scf --convert-scf-to-cf --convert-to-llvm
func.func @scale(%buffer: memref<?xf32>, %factor: f32) {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %length = memref.dim %buffer, %zero : memref<?xf32>
  %factors = vector.broadcast %factor : f32 to vector<4xf32>
  scf.for %at = %zero to %length step %four {
    %part = vector.transfer_read %buffer[%at], %factor : memref<?xf32>, vector<4xf32>
    %scaled = arith.mulf %part, %factors : vector<4xf32>
    vector.transfer_write %scaled, %buffer[%at] : vector<4xf32>, memref<?xf32>
  }
  return
}
