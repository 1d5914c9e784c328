// RUN: mlir-opt %s --affine-loop-fusion --affine-scalrep --affine-parallelize
func.func @smooth(%in: memref<18xf32>, %out: memref<16xf32>) {
  %sums = memref.alloc() : memref<17xf32>
  affine.for %at = 0 to 17 {
    %left = affine.load %in[%at] : memref<18xf32>
    %right = affine.load %in[%at + 1] : memref<18xf32>
    %sum = arith.addf %left, %right : f32
    affine.store %sum, %sums[%at] : memref<17xf32>
  }
  affine.for %at = 0 to 16 {
    %sum = affine.load %sums[%at + 1] : memref<17xf32>
    affine.store %sum, %out[%at] : memref<16xf32>
  }
  return
}
