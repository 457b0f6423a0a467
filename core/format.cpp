#include "core/format.h"

#include "core/complex_number.h"
#include "core/error.h"

namespace ulpscope {
namespace {

using enum Format::Kind;
using enum Format::NaNs;

constexpr auto formats = std::to_array<Format>({
    {.name = "f16", .width = 16, .precision = 11, .bias = 15, .llvmType = "half"},
    {.name = "bf16", .width = 16, .precision = 8, .bias = 127, .llvmType = "bfloat"},
    {.name = "f32", .width = 32, .precision = 24, .bias = 127, .llvmType = "float"},
    {.name = "f64", .width = 64, .precision = 53, .bias = 1023, .llvmType = "double"},
    {.name = "f8E5M2", .width = 8, .precision = 3, .bias = 15},
    {.name = "f8E4M3FN", .width = 8, .precision = 4, .bias = 7, .nans = AllOnes},
    {.name = "f8E4M3", .width = 8, .precision = 4, .bias = 7},
    {.name = "f8E3M4", .width = 8, .precision = 5, .bias = 3},
    {.name = "f8E5M2FNUZ", .width = 8, .precision = 3, .bias = 16, .nans = AtNegativeZero},
    {.name = "f8E4M3FNUZ", .width = 8, .precision = 4, .bias = 8, .nans = AtNegativeZero},
    {.name = "f8E4M3B11FNUZ", .width = 8, .precision = 4, .bias = 11, .nans = AtNegativeZero},
    {.name = "f8E8M0FNU", .width = 8, .precision = 1, .bias = 127, .nans = AllOnes, .hasSign = false, .hasZero = false},
    {.name = "f6E2M3FN", .width = 6, .precision = 4, .bias = 1, .nans = None},
    {.name = "f6E3M2FN", .width = 6, .precision = 3, .bias = 3, .nans = None},
    {.name = "f4E2M1FN", .width = 4, .precision = 2, .bias = 1, .nans = None},
    {.name = "i8", .kind = Integer, .width = 8, .llvmType = "i8"},
    {.name = "i16", .kind = Integer, .width = 16, .llvmType = "i16"},
    {.name = "i32", .kind = Integer, .width = 32, .llvmType = "i32"},
    {.name = "i64", .kind = Integer, .width = 64, .llvmType = "i64"},
    {.name = "index", .kind = Integer, .width = 64, .llvmType = "i64"},
});
constexpr auto unsignedFormats = std::to_array<Format>({
    {.name = "i8", .kind = Integer, .width = 8, .hasSign = false, .llvmType = "i8"},
    {.name = "i16", .kind = Integer, .width = 16, .hasSign = false, .llvmType = "i16"},
    {.name = "i32", .kind = Integer, .width = 32, .hasSign = false, .llvmType = "i32"},
    {.name = "i64", .kind = Integer, .width = 64, .hasSign = false, .llvmType = "i64"},
});
constexpr Format boolean{.name = "i1", .kind = Boolean, .width = 1, .llvmType = "i1"};

} // namespace

Bits Format::nearest(double value) const {
  const bool negative = std::signbit(value);
  if (std::isnan(value) || (value == 0 && !hasZero))
    return withSign(quietNaN(), negative);
  if (std::isinf(value))
    return withSign(overflow(), negative);
  if (value == 0)
    return withSign(0, negative);
  const int unit = unitExponent(std::ilogb(value));
  const double units = std::nearbyint(scaled(std::abs(value), -unit));
  return compose(negative, static_cast<uint64_t>(units), unit);
}

bool Format::expresses(double value) const {
  if (std::isnan(value))
    return hasNaN();
  return (hasZero || value != 0) && (hasSign || !std::signbit(value));
}

bool Signature::isAllFinite(const Input &input, Bits value) const {
  const auto isFinite = [](const Format *format, Bits bits) { return !format->isFloat() || format->isFinite(bits); };
  return isFinite(result, value) && std::equal(operands.begin(), operands.end(), input.begin(), isFinite);
}

std::vector<std::string_view> Signature::names() const {
  std::vector<std::string_view> all;
  all.reserve(arity() + 1);
  for (const Format *format : operands)
    all.push_back(format->name);
  all.push_back(result != nullptr ? result->name : "");
  return all;
}

std::string WholeOperand::typeName() const { return isComplex ? complexTypeName(*format) : std::string(format->name); }

std::vector<WholeOperand> Signature::wholeOperands() const {
  std::vector<WholeOperand> whole;
  for (size_t place = 0; place < arity(); place += whole.back().isComplex ? 2 : 1)
    whole.push_back({place, operands[place], (complexPlaces >> place & 1) != 0});
  return whole;
}

void Signature::addOperand(const Format &format, bool isComplex) {
  complexPlaces |= isComplex ? 1U << arity() : 0;
  operands.insert(operands.end(), isComplex ? 2 : 1, &format);
}

std::string Signature::resultLabel() const {
  if (givesRow)
    return fmt::format("row<{}>", result->name);
  return givesComplex ? complexTypeName(*result) : result->label();
}

std::vector<std::string> Signature::labels() const {
  std::vector<std::string> all;
  for (const WholeOperand &operand : wholeOperands())
    all.push_back(operand.isComplex ? operand.typeName() : operand.format->label());
  for (size_t i = 0; i < roles.size(); ++i)
    if (roles[i] != RowRole::Scalar)
      all[i] = fmt::format("{}<{}>", roles[i] == RowRole::Row ? "row" : "weights", all[i]);
  all.push_back(resultLabel());
  return all;
}

Signature Signature::allSigned() const {
  Signature other = *this;
  other.result = &signedFormat(*result);
  for (const Format *&format : other.operands)
    format = &signedFormat(*format);
  return other;
}

std::strong_ordering Signature::operator<=>(const Signature &other) const {
  return std::tuple(names(), complexPlaces, givesComplex, roles, givesRow) <=>
         std::tuple(other.names(), other.complexPlaces, other.givesComplex, other.roles, other.givesRow);
}

std::span<const Format> allFormats() { return formats; }

const Format &findFormat(std::string_view name) { return findNamed(formats, "type", name); }

const Format &booleanFormat() { return boolean; }

const Format &findLabelled(std::string_view label) {
  if (const auto *found = std::ranges::find(unsignedFormats, label, &Format::label); found != unsignedFormats.end())
    return *found;
  return label == boolean.name ? boolean : findFormat(label);
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): every format is in a static table.
const Format &unsignedFormat(const Format &format) {
  const auto *found = std::ranges::find(unsignedFormats, format.name, &Format::name);
  return found != unsignedFormats.end() ? *found : format;
}

const Format &signedFormat(const Format &format) { return format.isUnsigned() ? findFormat(format.name) : format; }
// NOLINTEND(bugprone-return-const-ref-from-parameter)

const Format *formatNamed(std::string_view name) {
  if (name == boolean.name)
    return &boolean;
  const auto *found = std::ranges::find(formats, name, &Format::name);
  return found != formats.end() ? found : nullptr;
}

} // namespace ulpscope
