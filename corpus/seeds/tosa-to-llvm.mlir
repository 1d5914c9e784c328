// RUN: mlir-opt %s --pass-pipeline="builtin.module(func.func(tosa-to-linalg,tosa-to-arith),one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,convert-scf-to-cf,expand-strided-metadata,convert-to-llvm,reconcile-unrealized-casts)"
func.func @row_energy(%signal: tensor<3x8xf32>, %bias: tensor<1x8xf32>) -> tensor<3x1xf32> {
  %shifted = tosa.add %signal, %bias : (tensor<3x8xf32>, tensor<1x8xf32>) -> tensor<3x8xf32>
  %size = tosa.abs %shifted : (tensor<3x8xf32>) -> tensor<3x8xf32>
  %sums = tosa.reduce_sum %size {axis = 1 : i32} : (tensor<3x8xf32>) -> tensor<3x1xf32>
  return %sums : tensor<3x1xf32>
}
