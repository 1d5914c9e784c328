// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --sparse-tensor-conversion -o /dev/null
// XFAIL: *

// [mlir] --sparse-tensor-conversion crashes in SparseTensorInsertConverter::matchAndRewrite: assertion "Run reinterpret-map before conversion."
// mlirfuzz-signature: {"kind":"assertion","place":"SparseTensorInsertConverter::matchAndRewrite","message":"stt.isIdentity() && \"Run reinterpret-map before conversion.\"","site":"SparseTensorInsertConverter::matchAndRewrite"}

#sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d1 : compressed, d0 : compressed), posWidth = 16 }>
module {
  func.func @s0(%arg0: f32, %arg1: tensor<4x3xf32, #sparse>, %arg2: index, %arg3: index) {
    %inserted = tensor.insert %arg0 into %arg1[%arg2, %arg3] : tensor<4x3xf32, #sparse>
    return
  }
}
