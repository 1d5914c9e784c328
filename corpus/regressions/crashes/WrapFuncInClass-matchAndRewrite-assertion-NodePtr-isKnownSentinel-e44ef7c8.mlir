// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --wrap-emitc-func-in-class -o /dev/null
// XFAIL: *

// [mlir] --wrap-emitc-func-in-class crashes in WrapFuncInClass::matchAndRewrite: assertion `!NodePtr->isKnownSentinel()`
// mlirfuzz-signature: {"kind":"assertion","place":"WrapFuncInClass::matchAndRewrite","message":"!NodePtr->isKnownSentinel()","site":"llvm::ilist_iterator::operator*"}

module {
  emitc.func @atanhf(f32) -> f32
}
