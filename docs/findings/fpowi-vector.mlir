// fpowi f32 llvm on cpu, at 0x1p+0, 1
// observed: kernel:3:10: 'llvm.intr.powi' op operand #1 must be signless integer, but got 'vector<4xi32>'
// ulpscope eval fpowi 0x1p+0 1 --type f32 --lowering llvm --device cpu --vector 4

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-math-to-llvm)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x3f800000, in decimal.
// CHECK: {{^}}1065353216{{$}}

func.func @kernel(%x0: vector<4xf32>, %x1: vector<4xi32>) -> (vector<4xf32>) {
  %r0 = "math.fpowi"(%x0, %x1) : (vector<4xf32>, vector<4xi32>) -> (vector<4xf32>)
  func.return %r0 : vector<4xf32>
}

llvm.mlir.global internal @operand0(dense<0x3f800000> : vector<4xi32>) : vector<4xi32>
llvm.mlir.global internal @operand1(dense<0x1> : vector<4xi32>) : vector<4xi32>

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> vector<4xi32>
  %x0 = arith.bitcast %b0 : vector<4xi32> to vector<4xf32>
  %p1 = llvm.mlir.addressof @operand1 : !llvm.ptr
  %b1 = llvm.load volatile %p1 : !llvm.ptr -> vector<4xi32>
  %x1 = arith.bitcast %b1 : vector<4xi32> to vector<4xi32>
  %y:1 = func.call @kernel(%x0, %x1) : (vector<4xf32>, vector<4xi32>) -> (vector<4xf32>)
  %lane = vector.extract %y#0[0] : f32 from vector<4xf32>
  %narrow = arith.bitcast %lane : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  return %bits : i64
}
