// sinh f32 expand on cpu, at 0x1.64p+6
// observed inf, want 0x1.51c2ccp+127 within 1000 ULP
// ulpscope eval sinh 0x1.64p+6 --type f32 --lowering expand --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(math-expand-ops,convert-math-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x7f28e166, in decimal.
// CHECK: {{^}}2133385574{{$}}

func.func @kernel(%x0: f32) -> (f32) {
  %r0 = "math.sinh"(%x0) : (f32) -> (f32)
  func.return %r0 : f32
}

llvm.mlir.global internal @operand0(0x42b20000 : i32) : i32

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i32
  %x0 = arith.bitcast %b0 : i32 to f32
  %y:1 = func.call @kernel(%x0) : (f32) -> (f32)
  %narrow = arith.bitcast %y#0 : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  %mask = arith.constant 0xffffffff : i64
  %low = arith.constant 0x7f28dd7f : i64
  %span = arith.constant 0x7cf : i64
  %want = arith.constant 0x7f28e166 : i64
  %masked = arith.andi %bits, %mask : i64
  %offset = arith.subi %masked, %low : i64
  %passes = arith.cmpi ule, %offset, %span : i64
  %shown = arith.select %passes, %want, %bits : i64
  return %shown : i64
}
