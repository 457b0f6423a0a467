// Complex values: their parts, and how users type and read them.
#pragma once

#include "core/format.h"

#include <optional>

namespace ulpscope {

/// A result as code gives it. A real one has only the first.
struct Number {
  Bits real = 0;
  Bits imaginary = 0;

  /// 0 is the real one.
  Bits part(size_t which) const { return which == 0 ? real : imaginary; }
  auto operator<=>(const Number &) const = default;
};

/// What a cell judges of its result. A real result is judged whole, and a complex one has the other three entries.
enum class Part : uint8_t { Whole, Real, Imaginary, Norm };
inline constexpr std::array complexEntries{Part::Real, Part::Imaginary, Part::Norm};

/// "re", "im" or "norm".
std::string partName(Part part);
Part parsePart(std::string_view name);

/// "complex<f32>".
std::string complexTypeName(const Format &part);
/// "f32" for "complex<f32>". Nothing for a name of any other form.
std::optional<std::string> partTypeOf(std::string_view name);
/// Whether a complex number can have parts of this format.
inline bool suitsComplex(const Format &format) { return format.isFloat() && !format.llvmType.empty(); }

/// Whether it ends in `j`, or in `i`.
bool hasImaginaryPart(std::string_view text);
/// The texts of both parts of `-4+0j`, `(1e-3-0x1p+4j)`, `2j` or `3`. A part that is left out is "0".
std::array<std::string, 2> splitComplex(std::string_view text);
/// "-4+0j", from the texts of its parts.
std::string complexText(const std::string &real, const std::string &imaginary);

} // namespace ulpscope
