// powf f32 simplify on cpu, at -inf, 0x1p-1
// observed nan, want inf
// ulpscope eval powf -inf 0x1p-1 --type f32 --lowering simplify --device cpu --constant 1=0.5

// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(test-math-algebraic-simplification),convert-math-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x7f800000, in decimal.
// CHECK: {{^}}2139095040{{$}}

func.func @kernel(%x0: f32, %x1: f32) -> (f32) {
  %a1 = arith.constant 0x3F000000 : f32
  %r0 = "math.powf"(%x0, %a1) : (f32, f32) -> (f32)
  func.return %r0 : f32
}

llvm.mlir.global internal @operand0(0xff800000 : i32) : i32
llvm.mlir.global internal @operand1(0x3f000000 : i32) : i32

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i32
  %x0 = arith.bitcast %b0 : i32 to f32
  %p1 = llvm.mlir.addressof @operand1 : !llvm.ptr
  %b1 = llvm.load volatile %p1 : !llvm.ptr -> i32
  %x1 = arith.bitcast %b1 : i32 to f32
  %y:1 = func.call @kernel(%x0, %x1) : (f32, f32) -> (f32)
  %narrow = arith.bitcast %y#0 : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  return %bits : i64
}
