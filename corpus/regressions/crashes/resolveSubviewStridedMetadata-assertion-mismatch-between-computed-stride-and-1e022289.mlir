// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --expand-strided-metadata -o /dev/null
// XFAIL: *

// [mlir] --expand-strided-metadata crashes in resolveSubviewStridedMetadata: assertion "mismatch between computed stride and result type stride"
// mlirfuzz-signature: {"kind":"assertion","place":"resolveSubviewStridedMetadata","message":"*computedStride == resultStrides[j] && \"mismatch between computed stride and result type stride\"","site":"resolveSubviewStridedMetadata"}

module {
  func.func @s0(%arg0: memref<3x1xi64>, %arg1: index) {
    %subview = memref.subview %arg0[%arg1, %arg1] [1, 1] [1, 2] : memref<3x1xi64> to memref<1xi64, strided<[1], offset: ?>>
    memref.copy %subview, %subview : memref<1xi64, strided<[1], offset: ?>> to memref<1xi64, strided<[1], offset: ?>>
    return
  }
}
