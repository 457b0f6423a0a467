// complex.add.re f32 fold on compiler, at -0x0p+0+0x0p+0j, 0x0p+0+0x0p+0j
// observed -0x0p+0, want 0x0p+0
// ulpscope eval complex.add -0x0p+0+0x0p+0j 0x0p+0+0x0p+0j --type f32 --lowering fold --device compiler

// RUN: mlir-opt %s --pass-pipeline='builtin.module(inline,canonicalize,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)' \
// RUN: | mlir-runner -O2 -e main -entry-point-result=i64 \
// RUN: | FileCheck %s

// The bits 0x0, in decimal.
// CHECK: {{^}}0{{$}}

func.func @folded() -> (f32, f32) {
  %v0_0 = complex.constant [0x80000000 : f32, 0x00000000 : f32] : complex<f32>
  %v0_1 = complex.constant [0x00000000 : f32, 0x00000000 : f32] : complex<f32>
  %v0 = "complex.add"(%v0_0, %v0_1) : (complex<f32>, complex<f32>) -> (complex<f32>)
  %v0_re = complex.re %v0 : complex<f32>
  %v0_im = complex.im %v0 : complex<f32>
  return %v0_re, %v0_im : f32, f32
}

func.func @main() -> i64 {
  %y:2 = func.call @folded() : () -> (f32, f32)
  %narrow = arith.bitcast %y#0 : f32 to i32
  %bits = arith.extui %narrow : i32 to i64
  return %bits : i64
}
