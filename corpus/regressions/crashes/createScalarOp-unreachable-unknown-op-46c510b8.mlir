// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-gpu-to-nvvm -o /dev/null
// XFAIL: *

// [mlir] --convert-gpu-to-nvvm crashes in createScalarOp: unreachable "unknown op"
// mlirfuzz-signature: {"kind":"unreachable","place":"createScalarOp","message":"unknown op","site":"WmmaOpsToNvvm.cpp"}

module {
  gpu.module @s4 {
    gpu.func @s5(%arg0: !gpu.mma_matrix<16x32xf16, "COp">) -> !gpu.mma_matrix<16x32xf16, "COp"> {
      %0 = gpu.subgroup_mma_elementwise  negatef %arg0 : (!gpu.mma_matrix<16x32xf16, "COp">) -> !gpu.mma_matrix<16x32xf16, "COp">
      gpu.return %0 : !gpu.mma_matrix<16x32xf16, "COp">
    }
  }
}
