// ceil bf16 expand on cpu, at 0x1p+64
// observed 0x1p+63, want 0x1p+64
// ulpscope eval ceil 0x1p+64 --type bf16 --lowering expand --device cpu

// RUN: mlir-opt %s --pass-pipeline='builtin.module(math-expand-ops,convert-math-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 -shared-libs=%mlir_c_runner_utils \
// RUN: | FileCheck %s

// The bits 0x5f80, in decimal.
// CHECK: {{^}}24448{{$}}

func.func @kernel(%x0: bf16) -> (bf16) {
  %r0 = "math.ceil"(%x0) : (bf16) -> (bf16)
  func.return %r0 : bf16
}

llvm.mlir.global internal @operand0(0x5f80 : i16) : i16

func.func @main() -> i64 {
  %p0 = llvm.mlir.addressof @operand0 : !llvm.ptr
  %b0 = llvm.load volatile %p0 : !llvm.ptr -> i16
  %x0 = arith.bitcast %b0 : i16 to bf16
  %y:1 = func.call @kernel(%x0) : (bf16) -> (bf16)
  %narrow = arith.bitcast %y#0 : bf16 to i16
  %bits = arith.extui %narrow : i16 to i64
  return %bits : i64
}
