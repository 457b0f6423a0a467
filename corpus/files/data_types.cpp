#include "corpus/files/data_types.h"

#include "core/big_float.h"
#include "core/text.h"
#include "core/value.h"

namespace ulpscope {
namespace {

Bits toInteger(const Format &from, Bits bits, const Format &to, Changes &changes) {
  long double value = from.toDouble(bits);
  if (from.kind == Format::Kind::Integer)
    value = from.isUnsigned() ? static_cast<long double>(bits) : static_cast<long double>(from.toInteger(bits));
  const long double half = std::ldexp(1.0L, to.width - 1);
  const long double least = to.isBoolean() ? 0 : -half;
  // Integers have no sign in MLIR, so those of one width keep their bits.
  const bool takesUpperHalf = to.isBoolean() || to.isUnsigned() || (!from.isFloat() && from.width == to.width);
  if (value != std::trunc(value) || value < least || value >= (takesUpperHalf ? 2 * half : half))
    throw UserError("{} is not an integer that fits {}", value, to.label());
  const bool wraps = to.isUnsigned() ? value < 0 : value >= half && !to.isBoolean();
  changes.wrapped += wraps ? 1 : 0;
  return (value < 0 ? -static_cast<Bits>(-value) : static_cast<Bits>(value)) & to.mask();
}

/// Keeps as much of the payload as fits, and stays a NaN.
Bits toNaN(const Format &from, Bits bits, const Format &to) {
  if (!from.hasInfinity() || !to.hasInfinity())
    return to.nearest(from.toDouble(bits));
  const Bits payload = (bits & from.fractionMask()) << (64 - from.fractionBits()) >> (64 - to.fractionBits());
  return to.withSign(payload == 0 ? to.quietNaN() : to.overflow() | payload, from.isNegative(bits));
}

} // namespace

std::string DataType::name() const {
  if (format == nullptr)
    return fmt::format("raw values of {}", counted(bytes, "byte"));
  return format->label();
}

const Format *formatOfDtype(std::string_view name) {
  const std::string bare = lowerCase(name.substr(name.rfind('.') + 1));
  if (bare == "complex64" || bare == "complex128")
    return &findFormat(bare == "complex64" ? "f32" : "f64");
  for (const Format &format : allFormats()) {
    const std::string own = lowerCase(format.name);
    const size_t width = own.find('f') + 1;
    const size_t layout = std::min(own.find('e'), own.size());
    // f8E4M3FN is float8_e4m3fn, and bf16 is bfloat16.
    const std::string dtype = own.substr(0, width) + "loat" + own.substr(width, layout - width) +
                              (layout < own.size() ? "_" : "") + own.substr(layout);
    if (format.isFloat() && bare == dtype)
      return &format;
  }
  return nullptr;
}

std::string Changes::note(const std::string &file, const Format &to) const {
  std::vector<std::string> parts;
  if (!from.empty())
    parts.push_back(fmt::format("{} holds {}, rounded once to {}, which changed {} of {}", file, from, to.name, rounded,
                                counted(values, "value")));
  if (wrapped != 0)
    parts.push_back(fmt::format("{} has {} with another sign than the operand's, read as the number with the same bits",
                                file, counted(wrapped, "integer")));
  if (leftOut != 0)
    parts.push_back(
        fmt::format("{} of {} left out, as {} has no such value", counted(leftOut, "input"), file, to.name));
  return joined(parts, "; ");
}

std::optional<Bits> convertValue(const DataType &from, Bits bits, const Format &to, Changes &changes) {
  ++changes.values;
  if (from.format != nullptr && from.format->isFloat() && bits > from.format->mask())
    throw UserError("the byte {:#x} is no value of {}", bits, from.name());
  if (from.format == nullptr && (from.bytes != to.bytes() || bits > to.mask()))
    throw UserError("the file holds {}, which are not those of {}", from.name(), to.name);
  if (from.format == nullptr || from.format == &to)
    return bits;
  if (!to.isFloat())
    return toInteger(*from.format, bits, to, changes);
  const Format &source = *from.format;
  if (changes.from.empty())
    changes.from = from.name();
  const double value = source.toDouble(bits);
  if (!to.expresses(value))
    return std::nullopt;
  if (std::isnan(value))
    return toNaN(source, bits, to);
  Bits converted = to.nearest(value);
  bool isExact = to.toDouble(converted) == value;
  // A double has rounded such an integer already.
  if (!source.isFloat() && std::abs(value) >= 0x1p53) {
    BigFloat whole;
    whole.assign(source, bits);
    converted = whole.nearest(to);
    isExact = to.isFinite(converted) && mpfr_cmp_d(whole.get(), to.toDouble(converted)) == 0;
  }
  changes.rounded += isExact ? 0 : 1;
  return converted;
}

} // namespace ulpscope
