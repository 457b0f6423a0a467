// Softplus, log(1 + exp(x)), in the form that cannot overflow: max(x, 0) + log1p(exp(-|x|)).
func.func @softplus(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %positive = arith.maximumf %x, %zero : f32
  %magnitude = math.absf %x : f32
  %negated = arith.negf %magnitude : f32
  %exp = math.exp %negated : f32
  %log = math.log1p %exp : f32
  %y = arith.addf %positive, %log : f32
  return %y : f32
}
