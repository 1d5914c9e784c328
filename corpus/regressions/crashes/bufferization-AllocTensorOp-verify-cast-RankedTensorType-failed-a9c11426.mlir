// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" -o /dev/null
// XFAIL: *

// [mlir] Reading the input crashes in bufferization::AllocTensorOp::verify: cast<RankedTensorType> failed
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::bufferization::AllocTensorOp::verify","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<RankedTensorType>"}

"builtin.module"() ({
  "func.func"() <{sym_name = "s0", function_type = () -> ()}> ({
    %0 = "bufferization.alloc_tensor"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> tensor<*xi32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
