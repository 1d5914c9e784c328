// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --spirv-update-vce -o /dev/null
// XFAIL: *

// [mlir] --spirv-update-vce crashes in UpdateVCEPass::runOnOperation: cast<SPIRVType> failed
// mlirfuzz-signature: {"kind":"assertion","place":"UpdateVCEPass::runOnOperation","message":"isa<To>(Val) && \"cast<Ty>() argument of incompatible type!\"","site":"llvm::cast<SPIRVType>"}

module {
  spirv.module @s0 Physical32 OpenCL attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Kernel, Addresses, Int8, Int16, Int64, Float16, Float64, Vector16, Int64Atomics, Linkage, Groups, StorageBuffer8BitAccess, StorageBuffer16BitAccess, StorageUniform16, UniformAndStorageBuffer8BitAccess, StoragePushConstant8, StoragePushConstant16, GenericPointer, VariablePointers, ImageQuery, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformClustered, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformVote, GroupNonUniformRotateKHR, GroupUniformArithmeticKHR, DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked, CooperativeMatrixKHR, AtomicFloat32AddEXT, PhysicalStorageBufferAddresses], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage, SPV_KHR_variable_pointers, SPV_KHR_no_integer_wrap_decoration, SPV_KHR_integer_dot_product, SPV_KHR_cooperative_matrix, SPV_KHR_subgroup_rotate, SPV_KHR_uniform_group_instructions, SPV_KHR_physical_storage_buffer, SPV_EXT_shader_atomic_float_add]>, #spirv.resource_limits<>>} {
    spirv.func @s1(%arg0: i1) "Pure" {
      %0 = spirv.GroupNonUniformBallot <Subgroup> %arg0 : vector<1x4xi64>
      spirv.Return
    }
  }
}
