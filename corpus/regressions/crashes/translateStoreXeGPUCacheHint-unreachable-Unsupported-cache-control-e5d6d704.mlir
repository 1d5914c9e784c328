// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-xegpu-to-xevm -o /dev/null
// XFAIL: *

// [mlir] --convert-xegpu-to-xevm crashes in translateStoreXeGPUCacheHint: unreachable "Unsupported cache control."
// mlirfuzz-signature: {"kind":"unreachable","place":"translateStoreXeGPUCacheHint","message":"Unsupported cache control.","site":"XeGPUToXeVM.cpp"}

module {
  func.func @s0(%arg0: vector<4xf32>, %arg1: !xegpu.tensor_desc<4xf32, #xegpu.layout<sg_layout = [2], sg_data = [32], lane_layout = [16], lane_data = [1]>>) {
    xegpu.store_nd %arg0, %arg1[16] <{l1_hint = #xegpu.cache_hint<cached>}> : vector<4xf32>, !xegpu.tensor_desc<4xf32, #xegpu.layout<sg_layout = [2], sg_data = [32], lane_layout = [16], lane_data = [1]>>
    return
  }
}
