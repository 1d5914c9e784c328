// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-vector-to-spirv -o /dev/null
// XFAIL: *

// [mlir] --convert-vector-to-spirv crashes in vector::MultiDimReductionOp::isReducedDim: assertion `idx < size()`
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::vector::MultiDimReductionOp::isReducedDim","message":"idx < size()","site":"llvm::SmallVectorTemplateCommon::operator[]"}

module {
  func.func @expf(%arg0: vector<2xindex>) {
    %0 = vector.multi_reduction <minui>, %arg0, %arg0 [1, 2, 2] : vector<2xindex> to vector<2xindex>
    return
  }
}
