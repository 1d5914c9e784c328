// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --one-shot-bufferize='bufferize-function-boundaries=true must-infer-memory-space=true' -o /dev/null
// XFAIL: *

// [mlir] --one-shot-bufferize crashes in bufferization::func_ext::getBufferizedFunctionArgType: assertion `this->_M_is_engaged()`
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::bufferization::func_ext::getBufferizedFunctionArgType","message":"this->_M_is_engaged()","site":"std::_Optional_base_impl::_M_get"}

module {
  func.func private @s2(tensor<f32>)
}
