// The derivative of GELU: (1 + erf(x / √2)) / 2 + x · exp(-x² / 2) / √(2π).
func.func @gelu_gradient(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %minus_half = arith.constant -0.5 : f32
  %root_half = arith.constant 0.70710678 : f32
  %peak = arith.constant 0.39894228 : f32
  %scaled = arith.mulf %x, %root_half : f32
  %erf = math.erf %scaled : f32
  %share = math.fma %half, %erf, %half : f32
  %square = arith.mulf %x, %x : f32
  %exponent = arith.mulf %square, %minus_half : f32
  %exp = math.exp %exponent : f32
  %density = arith.mulf %exp, %peak : f32
  %y = math.fma %x, %density, %share : f32
  return %y : f32
}
