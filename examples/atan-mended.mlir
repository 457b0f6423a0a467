// MLIR's polynomial atan, with the leading term of its denominator put back.
func.func @atan_mended(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %halfPi = arith.constant 1.57079637 : f32
  %quarterPi = arith.constant 0.785398185 : f32
  %middle = arith.constant 0.66 : f32
  %large = arith.constant 2.41421366 : f32
  %p0 = arith.constant -0.875060856 : f32
  %p1 = arith.constant -16.1575375 : f32
  %p2 = arith.constant -75.0085601 : f32
  %p3 = arith.constant -122.886665 : f32
  %p4 = arith.constant -64.8502197 : f32
  %q0 = arith.constant 24.8584652 : f32
  %q1 = arith.constant 165.027008 : f32
  %q2 = arith.constant 432.881073 : f32
  %q3 = arith.constant 485.390411 : f32
  %q4 = arith.constant 194.550659 : f32

  // t is |x|, (|x| - 1) / (|x| + 1) or 1 / |x|, whichever is small.
  %abs = math.absf %x : f32
  %isMiddle = arith.cmpf ogt, %abs, %middle : f32
  %isLarge = arith.cmpf ogt, %abs, %large : f32
  %above = arith.addf %abs, %one : f32
  %below = arith.subf %abs, %one : f32
  %middleTop = arith.select %isMiddle, %below, %abs : f32
  %middleBottom = arith.select %isMiddle, %above, %one : f32
  %top = arith.select %isLarge, %one, %middleTop : f32
  %bottom = arith.select %isLarge, %abs, %middleBottom : f32
  %t = arith.divf %top, %bottom : f32
  %z = arith.mulf %t, %t : f32

  %n1 = math.fma %z, %p0, %p1 : f32
  %n2 = math.fma %z, %n1, %p2 : f32
  %n3 = math.fma %z, %n2, %p3 : f32
  %n4 = math.fma %z, %n3, %p4 : f32
  %numerator = arith.mulf %n4, %z : f32

  // The one new step. MLIR has %q0 where this has %d0.
  %d0 = arith.addf %z, %q0 : f32
  %d1 = math.fma %z, %d0, %q1 : f32
  %d2 = math.fma %z, %d1, %q2 : f32
  %d3 = math.fma %z, %d2, %q3 : f32
  %denominator = math.fma %z, %d3, %q4 : f32

  %ratio = arith.divf %numerator, %denominator : f32
  %small = math.fma %ratio, %t, %t : f32
  %ofMiddle = arith.addf %small, %quarterPi : f32
  %ofLarge = arith.subf %halfPi, %small : f32
  %either = arith.select %isMiddle, %ofMiddle, %small : f32
  %magnitude = arith.select %isLarge, %ofLarge, %either : f32
  %y = math.copysign %magnitude, %x : f32
  return %y : f32
}
