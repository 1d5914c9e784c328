// RUN: mlir-opt %s --pass-pipeline="builtin.module(convert-linalg-to-loops,map-memref-spirv-storage-class,convert-scf-to-spirv,reconcile-unrealized-casts)"
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  func.func @accumulate(%more: memref<6xf32>, %total: memref<6xf32>) {
    linalg.add ins(%more, %total : memref<6xf32>, memref<6xf32>) outs(%total : memref<6xf32>)
    return
  }
}
