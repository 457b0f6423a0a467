// atan2 f32 fold on compiler, at 0x0p+0, 0x0p+0
// observed nan, want 0x0p+0
// ulpscope eval atan2 0x0p+0 0x0p+0 --type f32 --lowering fold --device compiler

// RUN: mlir-opt %s --pass-pipeline='builtin.module(inline,canonicalize,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x0, in decimal.
// CHECK: {{^}}0{{$}}

func.func @folded() -> (f32) {
  %v0_0 = arith.constant 0x00000000 : f32
  %v0_1 = arith.constant 0x00000000 : f32
  %v0:1 = "math.atan2"(%v0_0, %v0_1) : (f32, f32) -> (f32)
  return %v0#0 : f32
}

func.func @main() -> i64 {
  %y = func.call @folded() : () -> f32
  %narrow = arith.bitcast %y : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  return %bits : i64
}
