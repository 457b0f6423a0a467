// atan2 f32 polynomial on cpu, at -0x0p+0, -0x1p+0
// observed 0x1.921fb6p+1, want -0x1.921fb6p+1 within 8 ULP
// ulpscope eval atan2 -0x0p+0 -0x1p+0 --type f32 --lowering polynomial --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(test-math-polynomial-approximation{enable-avx2=true},convert-math-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0xc0490fdb, in decimal.
// CHECK: {{^}}3226013659{{$}}

func.func @kernel(%x0: f32, %x1: f32) -> (f32) {
  %r0 = "math.atan2"(%x0, %x1) : (f32, f32) -> (f32)
  func.return %r0 : f32
}

llvm.mlir.global internal @operand0(0x80000000 : i32) : i32
llvm.mlir.global internal @operand1(0xbf800000 : i32) : i32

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
  %mask = arith.constant 0xffffffff : i64
  %low = arith.constant 0xc0490fd3 : i64
  %span = arith.constant 0xf : i64
  %want = arith.constant 0xc0490fdb : i64
  %masked = arith.andi %bits, %mask : i64
  %offset = arith.subi %masked, %low : i64
  %passes = arith.cmpi ule, %offset, %span : i64
  %shown = arith.select %passes, %want, %bits : i64
  return %shown : i64
}
