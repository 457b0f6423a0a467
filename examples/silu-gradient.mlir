// The derivative of SiLU: s · (1 + x · (1 - s)), where s = sigmoid(x).
func.func @silu_gradient(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %negated = arith.negf %x : f32
  %exp = math.exp %negated : f32
  %sum = arith.addf %one, %exp : f32
  %sigmoid = arith.divf %one, %sum : f32
  %rest = arith.subf %one, %sigmoid : f32
  %factor = math.fma %x, %rest, %one : f32
  %y = arith.mulf %sigmoid, %factor : f32
  return %y : f32
}
