// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" -o /dev/null
// XFAIL: *

// [mlir] Reading the input crashes in quant::QuantDialect::parseType: assertion "Value is not an N-bit unsigned value"
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::quant::QuantDialect::parseType","message":"llvm::isUIntN(BitWidth, val) && \"Value is not an N-bit unsigned value\"","site":"llvm::APInt::APInt"}

"builtin.module"() ({
  "func.func"() <{sym_name = "s2", function_type = (!quant.uniform<u4<0:7>:f32:{0:1, 1:1, 2:3, 3:1}, {{{{{0.5:32}, {1.0}, {2.0:-128}}}, {{{1.0:0}, {0.5:3}, {0.0125:1}}}}, {{{{0.5}, {2.0:2}, {0.5:3}}}, {{{0.0125}, {1.0}, {2.0:0}}}}}>) -> ()}> ({
  }) : () -> ()
}) : () -> ()
