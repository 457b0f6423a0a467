#include "corpus/files/text_values.h"

#include "core/complex_number.h"
#include "core/text.h"
#include "core/value.h"

namespace ulpscope {
namespace {

constexpr std::string_view digits = "0123456789";

size_t leadingDigits(std::string_view text) { return std::min(text.find_first_not_of(digits), text.size()); }

/// U+2212, as a web page or a paper has it.
constexpr std::string_view typesetMinus = "−";

std::string_view withoutSign(std::string_view text) {
  if (text.starts_with(typesetMinus))
    return text.substr(typesetMinus.size());
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

/// Digits, which points may part into thousands.
bool isWholeNumber(std::string_view text) {
  const size_t first = leadingDigits(text);
  if (first == 0 || (first < text.size() && (first > 3 || text[0] == '0')))
    return false;
  for (text.remove_prefix(first); !text.empty(); text.remove_prefix(4))
    if (text[0] != '.' || leadingDigits(text.substr(1)) != 3)
      return false;
  return true;
}

} // namespace

bool couldBeOneNumber(std::string_view before, std::string_view after) {
  before = withoutSign(before);
  if (leadingDigits(after) == 0 || after.starts_with("0x") || !isWholeNumber(before))
    return false;
  return !mentions(after, ".") || couldBeThousands(before, after);
}

bool couldBeThousands(std::string_view before, std::string_view after) {
  before = withoutSign(before);
  const bool isGroup = !before.empty() && before != "0" && leadingDigits(before) == before.size() && before.size() <= 3;
  return isGroup && leadingDigits(after) == 3;
}

void refuseSpacedThousands(std::string_view before, std::string_view after) {
  throw UserError("'{0} {1}' may be one number: write {0}{1}, or if they are two, part them by a comma and a space",
                  before, after);
}

void refuseDecimalComma(std::string_view before, std::string_view after) {
  throw UserError("'{},{}' may hold a decimal comma: write a decimal point, and part values by spaces or in one way",
                  before, after);
}

std::optional<Bits> TextInputs::read(std::string_view text, const Format &dtype, const Format &format,
                                     PrintedDigits &ofPart) {
  try {
    const std::string_view magnitude = withoutSign(text);
    const bool isTypeset = text.starts_with(typesetMinus);
    const Bits parsed = isTypeset ? parseValue(dtype, "-" + std::string(magnitude)) : parseValue(dtype, text);
    ofPart.add(dtype, magnitude, parsed);
    return convertValue({&dtype, dtype.bytes()}, parsed, format, changes);
  } catch (const Inexpressible &) {
    return std::nullopt;
  }
}

void TextInputs::add(std::span<const std::string_view> texts, std::span<const Format *const> dtypes) {
  if (texts.size() != arity())
    throw UserError("expected {}, found {}", counted(arity(), "operand"), texts.size());
  Input input{};
  bool isWhole = true;
  for (size_t i = 0; i < texts.size(); ++i) {
    const auto &[place, format, isComplex] = operands[i];
    const Format &dtype = dtypes.empty() || dtypes[i] == nullptr ? *format : *dtypes[i];
    const auto take = [&](size_t at, std::string_view text) {
      const std::optional<Bits> bits = read(text, dtype, *format, printed[at - operands[i].place]);
      isWhole &= bits.has_value();
      input[at] = bits.value_or(0);
    };
    if (!isComplex) {
      take(place, texts[i]);
      continue;
    }
    // Two plain numbers could be two values, or the parts of one.
    if (!hasImaginaryPart(texts[i]))
      throw UserError("'{0}' is not complex: write both parts of each value as one word, such as {0}+0j", texts[i]);
    const std::array parts = splitComplex(texts[i]);
    take(place, parts[0]);
    take(place + 1, parts[1]);
  }
  if (isWhole)
    inputs->add(input);
  else
    ++changes.leftOut;
}

std::shared_ptr<InputList> TextInputs::finish(const std::string &name) {
  inputs->note = changes.note(name, *operands[0].format);
  const std::optional<PrintedDigits::Example> ofReals = printed[0].coarsest();
  if (const std::optional<PrintedDigits::Example> coarse = ofReals ? ofReals : printed[1].coarsest()) {
    inputs->coarseValue = coarse->text;
    // A person who types 0.1 means the value nearest to it.
    if (!coarse->isRound)
      inputs->note += fmt::format("{}{} has too few digits to name the bits of what was printed, as in '{}', so each "
                                  "input is the value nearest to its decimal",
                                  inputs->note.empty() ? "" : "; ", name, coarse->text);
  }
  inputs->otherType = changes.from;
  inputs->hasGaps = changes.leftOut != 0;
  return inputs;
}

} // namespace ulpscope
