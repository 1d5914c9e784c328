// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-nvvm-to-llvm -o /dev/null
// XFAIL: *

// [mlir] --convert-nvvm-to-llvm crashes in foldLoopBounds: assertion `getNumInputs() == operandConstants.size()`
// mlirfuzz-signature: {"kind":"assertion","place":"foldLoopBounds","message":"getNumInputs() == operandConstants.size()","site":"mlir::AffineMap::partialConstantFold"}

"builtin.module"() ({
  "func.func"() <{sym_name = "s2", function_type = () -> ()}> ({
    "affine.for"() <{lowerBoundMap = affine_map<(d0, d1)[s0] -> (((d1 + d0) * s0), (d1 mod 4), ((d1 + 1) ceildiv 16))>, upperBoundMap = affine_map<(d0) -> (d0 + 4)>, step = 2 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({
    ^bb0(%0: index):
      "affine.yield"() : () -> ()
    }) : () -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
