// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --sparsification-and-bufferization -o /dev/null
// XFAIL: *

// [mlir] --sparsification-and-bufferization crashes in TensorAllocDemapper::matchAndRewrite: assertion "expected non-empty range"
// mlirfuzz-signature: {"kind":"assertion","place":"TensorAllocDemapper::matchAndRewrite","message":"!empty() && \"expected non-empty range\"","site":"llvm::detail::indexed_accessor_range_base::front"}

#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d1 : compressed(nonunique), d0 : singleton(soa)), explicitVal = 1.000000e+00 : f64, implicitVal = 0.000000e+00 : f64 }>
module {
  func.func @s0(%arg0: tensor<?x6xf64, #sparse>) {
    %0 = bufferization.alloc_tensor() copy(%arg0) : tensor<?x6xf64, #sparse>
    return
  }
}
