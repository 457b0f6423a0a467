// The parts of complex functions that MPC lacks, on Arb's balls. Each takes the parts of its operands, in order.
#pragma once

#include "oracles/ops/special_balls.h"

namespace ulpscope::ball {

Function realOfExpm1, realOfSign, imaginaryOfSign, realOfAtan2, imaginaryOfAtan2;
Function logOfPowersModulus;
/// Of a power divided by its modulus.
Function realOfPhase, imaginaryOfPhase;
/// For a real part above 1. MPC has them, but needs as many bits as e^(2x) has.
Function realOfFarTanh, imaginaryOfFarTanh;

} // namespace ulpscope::ball
