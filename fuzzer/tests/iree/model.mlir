// A small model for IREE's pipelines, whose output the tests learn IREE's own dialects from.

util.global private mutable @total = dense<0.0> : tensor<4xf32>

func.func @accumulate(%step: tensor<4xf32>) -> tensor<4xf32> {
  %old = util.global.load @total : tensor<4xf32>
  %new = arith.addf %old, %step : tensor<4xf32>
  util.global.store %new, @total : tensor<4xf32>
  return %new : tensor<4xf32>
}

func.func @layer(%input: tensor<?x8xf32>, %weights: tensor<8x4xf32>) -> tensor<2x4xf32> {
  %zero = arith.constant dense<0.0> : tensor<2x4xf32>
  %rows = tensor.extract_slice %input[1, 0] [2, 8] [1, 1] : tensor<?x8xf32> to tensor<2x8xf32>
  %product = linalg.matmul ins(%rows, %weights : tensor<2x8xf32>, tensor<8x4xf32>)
    outs(%zero : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %product : tensor<2x4xf32>
}

func.func @patch(%table: tensor<?xi32>, %part: tensor<3xi32>, %at: index) -> (tensor<?xi32>, i32) {
  %patched = tensor.insert_slice %part into %table[%at] [3] [1] : tensor<3xi32> into tensor<?xi32>
  %first = tensor.extract %patched[%at] : tensor<?xi32>
  return %patched, %first : tensor<?xi32>, i32
}
