// complex.sin.im f32 standard on cpu, at 0x1p+0+0x1p-30j
// observed 0x0p+0, want 0x1.14a28p-31 within 1000 ULP
// ulpscope eval complex.sin 0x1p+0+0x1p-30j --type f32 --lowering standard --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-complex-to-standard,convert-math-to-llvm,convert-complex-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x300a5140, in decimal.
// CHECK: {{^}}805982528{{$}}

func.func @kernel(%x0: f32, %x1: f32) -> (f32, f32) {
  %a0 = complex.create %x0, %x1 : complex<f32>
  %r0 = "complex.sin"(%a0) : (complex<f32>) -> (complex<f32>)
  %r0_re = complex.re %r0 : complex<f32>
  %r0_im = complex.im %r0 : complex<f32>
  func.return %r0_re, %r0_im : f32, f32
}

llvm.mlir.global internal @operand0(0x3f800000 : i32) : i32
llvm.mlir.global internal @operand1(0x30800000 : i32) : i32

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i32
  %x0 = arith.bitcast %b0 : i32 to f32
  %p1 = llvm.mlir.addressof @operand1 : !llvm.ptr
  %b1 = llvm.load volatile %p1 : !llvm.ptr -> i32
  %x1 = arith.bitcast %b1 : i32 to f32
  %y:2 = func.call @kernel(%x0, %x1) : (f32, f32) -> (f32, f32)
  %narrow = arith.bitcast %y#1 : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  %mask = arith.constant 0xffffffff : i64
  %want = arith.constant 0x300a5140 : i64
  %masked = arith.andi %bits, %mask : i64
  %low = arith.constant 0x300a4d59 : i64
  %span = arith.constant 0x7cf : i64
  %offset = arith.subi %masked, %low : i64
  %passes = arith.cmpi ule, %offset, %span : i64
  %shown = arith.select %passes, %want, %bits : i64
  return %shown : i64
}
