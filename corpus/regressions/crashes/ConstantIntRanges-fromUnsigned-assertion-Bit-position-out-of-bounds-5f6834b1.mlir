// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --arith-unsigned-when-equivalent -o /dev/null
// XFAIL: *

// [mlir] --arith-unsigned-when-equivalent crashes in ConstantIntRanges::fromUnsigned: assertion "Bit position out of bounds!"
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::ConstantIntRanges::fromUnsigned","message":"bitPosition < getBitWidth() && \"Bit position out of bounds!\"","site":"llvm::APInt::operator[]"}

module {
  func.func @s0(%arg0: i0, %arg1: i0) {
    %0 = arith.minui %arg0, %arg1 : i0
    return
  }
}
