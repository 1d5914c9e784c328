// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --int-range-optimizations -o /dev/null
// XFAIL: *

// [mlir] --int-range-optimizations crashes in minMaxBy: assertion "Invalid shift amount"
// mlirfuzz-signature: {"kind":"assertion","place":"minMaxBy","message":"ShiftAmt <= BitWidth && \"Invalid shift amount\"","site":"llvm::APInt::lshrInPlace"}

module {
  func.func @s0(%arg0: i0, %arg1: i0) {
    %0 = arith.muli %arg0, %arg1 : i0
    return
  }
}
