// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" -o /dev/null
// XFAIL: *

// [mlir] Reading the input crashes in getSymbolLessAffineMaps: assertion `!exprs.empty()`
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::getSymbolLessAffineMaps","message":"!exprs.empty()","site":"mlir::getSymbolLessAffineMaps"}

"builtin.module"() ({
  "func.func"() <{sym_name = "s0", function_type = (tensor<4x8xi32>) -> ()}> ({
  ^bb0(%0: tensor<4x8xi32>):
    %1 = "tensor.expand_shape"(%0) <{reassociation = [[], []], static_output_shape = array<i64: 8, 1, 4, 8>}> : (tensor<4x8xi32>) -> tensor<8x4x4x8xi32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
