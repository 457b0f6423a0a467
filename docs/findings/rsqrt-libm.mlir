// rsqrt f32 libm on cpu, at 0x1p+2
// observed: the kernel calls rsqrtf, which neither libm nor MLIR's run-time libraries have
// ulpscope eval rsqrt 0x1p+2 --type f32 --lowering libm --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-math-to-libm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x3f000000, in decimal.
// CHECK: {{^}}1056964608{{$}}

func.func @kernel(%x0: f32) -> (f32) {
  %r0 = "math.rsqrt"(%x0) : (f32) -> (f32)
  func.return %r0 : f32
}

llvm.mlir.global internal @operand0(0x40800000 : i32) : i32

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i32
  %x0 = arith.bitcast %b0 : i32 to f32
  %y:1 = func.call @kernel(%x0) : (f32) -> (f32)
  %narrow = arith.bitcast %y#0 : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  return %bits : i64
}
