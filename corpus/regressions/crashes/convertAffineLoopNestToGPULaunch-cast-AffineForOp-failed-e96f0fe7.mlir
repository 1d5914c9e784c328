// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --pass-pipeline='builtin.module(func.func(convert-affine-for-to-gpu{gpu-block-dims=0 gpu-thread-dims=2}))' -o /dev/null
// XFAIL: *

// [mlir] --convert-affine-for-to-gpu crashes in convertAffineLoopNestToGPULaunch: cast<AffineForOp> failed
// mlirfuzz-signature: {"kind":"assertion","place":"convertAffineLoopNestToGPULaunch","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<AffineForOp>"}

#map = affine_map<()[s0] -> (s0 floordiv 4, 32, 0)>
module {
  func.func @s0(%arg0: index) {
    affine.for %arg1 = max #map()[%arg0] to 4 {
    }
    return
  }
}
