// isnan f32 llvm on cpu, at 0x1p+0
// observed: kernel:4:10: 'llvm.intr.is.fpclass' op operand #0 must be floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type, but got '!llvm.array<2 x vector<3xf32>>'
// ulpscope eval isnan 0x1p+0 --type f32 --lowering llvm --device cpu --vector 2x3

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-math-to-llvm)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x0, in decimal.
// CHECK: {{^}}0{{$}}

func.func @kernel(%x0: vector<6xf32>) -> (vector<6xi1>) {
  %a0 = vector.shape_cast %x0 : vector<6xf32> to vector<2x3xf32>
  %r0 = "math.isnan"(%a0) : (vector<2x3xf32>) -> (vector<2x3xi1>)
  %f0 = vector.shape_cast %r0 : vector<2x3xi1> to vector<6xi1>
  func.return %f0 : vector<6xi1>
}

llvm.mlir.global internal @operand0(dense<0x3f800000> : vector<6xi32>) : vector<6xi32>

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> vector<6xi32>
  %x0 = arith.bitcast %b0 : vector<6xi32> to vector<6xf32>
  %y:1 = func.call @kernel(%x0) : (vector<6xf32>) -> (vector<6xi1>)
  %lane = vector.extract %y#0[0] : i1 from vector<6xi1>
  %narrow = arith.bitcast %lane : i1 to i1
  %bits = arith.extui %narrow : i1 to i64
  return %bits : i64
}
