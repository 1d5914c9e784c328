// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --strip-func-quant-types -o /dev/null
// XFAIL: *

// [mlir] --strip-func-quant-types crashes in arith::CmpIOp::fold: assertion "integer overflow in element count computation"
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::arith::CmpIOp::fold","message":"num >= 0 && \"integer overflow in element count computation\"","site":"mlir::ShapedType::getNumElements"}

module {
  func.func @s1(%arg0: tensor<16x9223372036854775807xi32>) {
    %0 = arith.cmpi slt, %arg0, %arg0 : tensor<16x9223372036854775807xi32>
    ub.unreachable
  }
}
