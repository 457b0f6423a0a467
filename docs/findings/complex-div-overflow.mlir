// complex.div.re f32 standard on cpu, at 0x1.c363ccp+127+0x1.c363ccp+127j, 0x1.c363ccp+127+0x1.c363ccp+127j
// observed nan, want 0x1p+0 within 1000 ULP
// ulpscope eval complex.div 0x1.c363ccp+127+0x1.c363ccp+127j 0x1.c363ccp+127+0x1.c363ccp+127j --type f32 --lowering standard --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-complex-to-standard,convert-math-to-llvm,convert-complex-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x3f800000, in decimal.
// CHECK: {{^}}1065353216{{$}}

func.func @kernel(%x0: f32, %x1: f32, %x2: f32, %x3: f32) -> (f32, f32) {
  %a0 = complex.create %x0, %x1 : complex<f32>
  %a1 = complex.create %x2, %x3 : complex<f32>
  %r0 = "complex.div"(%a0, %a1) : (complex<f32>, complex<f32>) -> (complex<f32>)
  %r0_re = complex.re %r0 : complex<f32>
  %r0_im = complex.im %r0 : complex<f32>
  func.return %r0_re, %r0_im : f32, f32
}

llvm.mlir.global internal @operand0(0x7f61b1e6 : i32) : i32
llvm.mlir.global internal @operand1(0x7f61b1e6 : i32) : i32
llvm.mlir.global internal @operand2(0x7f61b1e6 : i32) : i32
llvm.mlir.global internal @operand3(0x7f61b1e6 : i32) : i32

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i32
  %x0 = arith.bitcast %b0 : i32 to f32
  %p1 = llvm.mlir.addressof @operand1 : !llvm.ptr
  %b1 = llvm.load volatile %p1 : !llvm.ptr -> i32
  %x1 = arith.bitcast %b1 : i32 to f32
  %p2 = llvm.mlir.addressof @operand2 : !llvm.ptr
  %b2 = llvm.load volatile %p2 : !llvm.ptr -> i32
  %x2 = arith.bitcast %b2 : i32 to f32
  %p3 = llvm.mlir.addressof @operand3 : !llvm.ptr
  %b3 = llvm.load volatile %p3 : !llvm.ptr -> i32
  %x3 = arith.bitcast %b3 : i32 to f32
  %y:2 = func.call @kernel(%x0, %x1, %x2, %x3) : (f32, f32, f32, f32) -> (f32, f32)
  %narrow = arith.bitcast %y#0 : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  %mask = arith.constant 0xffffffff : i64
  %want = arith.constant 0x3f800000 : i64
  %masked = arith.andi %bits, %mask : i64
  %low = arith.constant 0x3f7ff830 : i64
  %span = arith.constant 0xbb8 : i64
  %offset = arith.subi %masked, %low : i64
  %passes = arith.cmpi ule, %offset, %span : i64
  %shown = arith.select %passes, %want, %bits : i64
  return %shown : i64
}
