// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --spirv-lower-abi-attrs -o /dev/null
// XFAIL: *

// [mlir] --spirv-lower-abi-attrs crashes in ProcessInterfaceVarABI::matchAndRewrite: cast<PointerType> failed
// mlirfuzz-signature: {"kind":"assertion","place":"ProcessInterfaceVarABI::matchAndRewrite","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<PointerType>"}

module {
  spirv.module Logical OpenCL attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], [SPV_KHR_storage_buffer_storage_class]>, api=OpenCL, #spirv.resource_limits<max_compute_workgroup_invocations = 1024, subgroup_size = 16>>} {
    spirv.func @s0(%arg0: !spirv.matrix<4 x vector<2xf32>> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "Inline" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 16, 8], subgroup_size = 16>} {
      spirv.Return
    }
  }
}
