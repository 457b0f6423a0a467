// GELU: x/2 · (1 + erf(x/√2)). For negative x the sum cancels.
func.func @gelu(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %rsqrt2 = arith.constant 0.707106769 : f32
  %scaled = arith.mulf %x, %rsqrt2 : f32
  %erf = math.erf %scaled : f32
  %sum = arith.addf %one, %erf : f32
  %halved = arith.mulf %x, %half : f32
  %y = arith.mulf %halved, %sum : f32
  return %y : f32
}
