// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-func-to-spirv -o /dev/null
// XFAIL: *

// [mlir] --convert-func-to-spirv crashes in arith::TruncFOp::fold: unreachable "This floating point format does not support NaN"
// mlirfuzz-signature: {"kind":"unreachable","place":"mlir::arith::TruncFOp::fold","message":"This floating point format does not support NaN","site":"APFloat.cpp"}

module {
  %cst = arith.constant 0x80 : f8E4M3B11FNUZ
  %0 = arith.truncf %cst : f8E4M3B11FNUZ to f4E2M1FN
}
