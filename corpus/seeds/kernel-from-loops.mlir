// RUN: mlir-opt %s --pass-pipeline="builtin.module(convert-linalg-to-parallel-loops,func.func(gpu-map-parallel-loops),convert-parallel-loops-to-gpu,gpu-kernel-outlining,lower-affine,gpu.module(convert-gpu-to-nvvm))"
func.func @flip(%from: memref<4x16xf16>, %to: memref<16x4xf16>) {
  linalg.transpose ins(%from : memref<4x16xf16>) outs(%to : memref<16x4xf16>) permutation = [1, 0]
  return
}
