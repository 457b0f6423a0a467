// The roundings and models of PTX, as IR with no branch or call, which the host can vectorise.
#pragma once

#include "drivers/libdevice/ptx_functions.h"
#include "drivers/llvm/expression.h"

namespace ulpscope {

/// The f32 that the exact x + y rounds to, where both are doubles.
Expr roundedSum(Expr x, Expr y, PtxRounding rounding);
/// The f32 that a double rounds to.
Expr roundedToSingle(Expr x, PtxRounding rounding);

/// A card first rounds as if exponents had no limit, and then flushes. So it also flushes a value that would round up
/// to the smallest normal one only as a subnormal. `twice` is the rounded double of the exact value, which shows that.
Expr flushedIfTiny(Expr result, Expr twice);

/// From f16 or bf16 to f32.
Expr widened(Expr x);
/// From f32 to the nearest f16 or bf16.
Expr narrowed(Expr x, llvm::Type *type);

/// `div.approx.f32` multiplies with a reciprocal of 24 bits, which is zero beyond 2^126.
Expr modelOfQuotient(Expr x, Expr y);
/// The approximate f64 instructions with `.ftz` read and write only the upper word.
Expr modelInUpperWord(Expr x, Expr (*exact)(Expr));

} // namespace ulpscope
