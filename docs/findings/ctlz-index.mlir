// ctlz index expand on cpu, at 1
// observed: the worker was killed by signal 11 (Segmentation fault) while running math-expand-ops
// ulpscope eval ctlz 1 --type index --lowering expand --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(math-expand-ops)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x3f, in decimal.
// CHECK: {{^}}63{{$}}

func.func @kernel(%x0: index) -> (index) {
  %r0 = "math.ctlz"(%x0) : (index) -> (index)
  func.return %r0 : index
}

llvm.mlir.global internal @operand0(0x1 : i64) : i64

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i64
  %x0 = arith.index_cast %b0 : i64 to index
  %y:1 = func.call @kernel(%x0) : (index) -> (index)
  %bits = arith.index_cast %y#0 : index to i64
  return %bits : i64
}
