// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --xegpu-subgroup-distribute -o /dev/null
// XFAIL: *

// [mlir] --xegpu-subgroup-distribute crashes in MoveFuncBodyToWarpOp::matchAndRewrite: unreachable "No matching uArch found"
// mlirfuzz-signature: {"kind":"unreachable","place":"MoveFuncBodyToWarpOp::matchAndRewrite","message":"No matching uArch found","site":"IntelGpuXe2.h"}

module {
  gpu.module @s0 {
    gpu.func @s1() {
      gpu.return
    }
  }
}
