// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-amdgpu-to-rocdl='chipset=gfx950' -o /dev/null
// XFAIL: *

// [mlir] --convert-amdgpu-to-rocdl crashes in LLVM::ExtractElementOp::inferReturnTypes: cast<VectorType> failed
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::LLVM::ExtractElementOp::inferReturnTypes","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<VectorType>"}

module {
  func.func @s0(%arg0: vector<1x2xf4E2M1FN>, %arg1: f32) {
    %0 = amdgpu.scaled_ext_packed %arg0[0], %arg1 : vector<1x2xf4E2M1FN> to vector<2xf32>
    return
  }
}
