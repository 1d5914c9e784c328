// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --lower-sparse-iteration-to-scf -o /dev/null
// XFAIL: *

// [mlir] --lower-sparse-iteration-to-scf crashes in sparse_tensor::SparseTensorLevel::collapseRangeBetween: unreachable "Not Implemented"
// mlirfuzz-signature: {"kind":"unreachable","place":"mlir::sparse_tensor::SparseTensorLevel::collapseRangeBetween","message":"Not Implemented","site":"SparseTensorIterator.h"}

#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : compressed, d1 : compressed) }>
module {
  func.func @s0(%arg0: tensor<2x2xi32, #sparse>) {
    %0 = sparse_tensor.extract_iteration_space %arg0 lvls = 0 to 2 : tensor<2x2xi32, #sparse> -> !sparse_tensor.iter_space<#sparse, lvls = 0 to 2>
    return
  }
}
