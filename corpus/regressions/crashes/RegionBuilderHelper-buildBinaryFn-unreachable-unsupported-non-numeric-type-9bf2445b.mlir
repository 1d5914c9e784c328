// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named))' -o /dev/null
// XFAIL: *

// [mlir] --tosa-to-linalg-named crashes in RegionBuilderHelper::buildBinaryFn: unreachable "unsupported non numeric type"
// mlirfuzz-signature: {"kind":"unreachable","place":"RegionBuilderHelper::buildBinaryFn","message":"unsupported non numeric type","site":"LinalgOps.cpp"}

module {
  func.func @s0(%arg0: tensor<*xi1>) {
    %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<*xi1>) -> tensor<1x1x1x1xi1>
    return
  }
}
