// absf f64 apfloat on cpu, at 0x1p+0
// observed: kernel:3:10: 'arith.extui' op operand type 'i64' and result type 'i64' are cast incompatible
// ulpscope eval absf 0x1p+0 --type f64 --lowering apfloat --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(convert-math-to-apfloat)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x3ff0000000000000, in decimal.
// CHECK: {{^}}4607182418800017408{{$}}

func.func @kernel(%x0: f64) -> (f64) {
  %r0 = "math.absf"(%x0) : (f64) -> (f64)
  func.return %r0 : f64
}

llvm.mlir.global internal @operand0(0x3ff0000000000000 : i64) : i64

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i64
  %x0 = arith.bitcast %b0 : i64 to f64
  %y:1 = func.call @kernel(%x0) : (f64) -> (f64)
  %bits = arith.bitcast %y#0 : f64 to i64
  return %bits : i64
}
