// exp f64 spirv on lavapipe, at 0x1p+0
// observed: kernel:4:12: 'spirv.GL.Exp' op operand #0 must be 16/32-bit float or fixed-length vector of 16/32-bit float values of length 2/3/4/8/16, but got 'f64'
// ulpscope eval exp 0x1p+0 --type f64 --lowering spirv --device lavapipe
// Stock tools cannot run this as it was observed: the RUN line gives the exact lowering.

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-math-to-spirv)' \
// RUN: | FileCheck %s

// CHECK-NOT: = math.

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16, Float64, Int8, Int16, Int64, StorageBuffer16BitAccess, StorageBuffer8BitAccess], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage, SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>} {
gpu.module @kernels {
func.func @kernel(%x0: f64) -> (f64) {
  %r0 = "math.exp"(%x0) : (f64) -> (f64)
  func.return %r0 : f64
}
gpu.func @sweep(%b0: memref<262144xf64, #spirv.storage_class<StorageBuffer>>, %b1: memref<262144xf64, #spirv.storage_class<StorageBuffer>>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
%id = gpu.global_id x
%lanes = arith.constant 1 : index
%at = arith.muli %id, %lanes : index
%c0 = arith.constant 0 : index
%at0 = arith.addi %at, %c0 : index
%x0 = memref.load %b0[%at0] : memref<262144xf64, #spirv.storage_class<StorageBuffer>>
%y:1 = func.call @kernel(%x0) : (f64) -> (f64)
memref.store %y#0, %b1[%at0] : memref<262144xf64, #spirv.storage_class<StorageBuffer>>
gpu.return
}
}
}
