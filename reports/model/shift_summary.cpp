#include "reports/model/shift_summary.h"

#include "core/text.h"
#include "oracles/score/grid.h"
#include "oracles/score/oddness.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace ulpscope {
namespace {

using Shift = Change::Shift;
using Shifts = std::vector<const Shift *>;

/// In the order in which they are told.
enum class Fault : uint8_t { SpuriousNaN, MissingNaN, SpuriousInf, MissingInf, Lost, Error, Wrong, ZeroSign };

Fault faultOf(const Shift &shift) {
  if (shift.special == Special::ZeroSign)
    return Fault::ZeroSign;
  // The other special kinds have the same places in both.
  if (shift.special)
    return static_cast<Fault>(*shift.special);
  if (shift.kind == Shift::Kind::Lost)
    return Fault::Lost;
  return shift.isCount ? Fault::Wrong : Fault::Error;
}

/// What an input with a counted fault does.
const char *whatItGives(Fault fault) {
  constexpr std::array texts{"NaN where a number is right",
                             "a number where NaN is right",
                             "an infinity where a finite value is right",
                             "another value where an infinity is right",
                             "no result",
                             "",
                             "a wrong result",
                             "a zero of the wrong sign"};
  return texts.at(static_cast<size_t>(fault));
}

std::string operandName(const Signature &signature, size_t place) {
  if (signature.wholeOperands()[0].isComplex)
    return place == 0 ? "the real part of x" : "the imaginary part of x";
  return place == 0 ? "x" : "y";
}

/// Empty if the ranges lie all over the operand's values.
std::string extentText(const Format &format, const std::string &name, const std::vector<Range> &ranges) {
  const auto rank = [&](Bits bits) { return format.rank(bits); };
  const Bits low = std::ranges::min(ranges, {}, [&](const Range &range) { return rank(range.low); }).low;
  const Bits high = std::ranges::max(ranges, {}, [&](const Range &range) { return rank(range.high); }).high;
  const auto between = [&](const std::string &what, Bits from, Bits to) {
    return fmt::format("{} between {} and {}", what, decimalText(format, from), decimalText(format, to));
  };
  if (!format.isFloat())
    return between(name, low, high);
  if (format.isNaN(low) || format.isNaN(high))
    return "";
  Bits least = format.mask();
  Bits most = 0;
  for (const Range &range : ranges) {
    least = std::min({least, format.magnitude(range.low), format.magnitude(range.high)});
    most = std::max({most, format.magnitude(range.low), format.magnitude(range.high)});
  }
  if (!format.isFinite(least))
    return name + " infinite or NaN";
  const bool hasEverySize = least == 0 && most >= format.largest();
  if (format.isNegative(low) != format.isNegative(high))
    return hasEverySize ? "" : between("|" + name + "|", least, most);
  if (hasEverySize)
    return name + (format.isNegative(low) ? " negative" : " positive");
  return between(name, low, high);
}

std::string familiesText(const std::set<uint64_t> &bins) {
  std::vector<std::string> families;
  for (const uint64_t bin : bins)
    if (const std::string family = rowFamilyNames.at(bin / lengthBands); !contains(families, family))
      families.push_back(family);
  return fmt::format(", in {} rows", joined(families, ", "));
}

/// ", all with x negative", or empty.
std::string whereText(const Shifts &shifts, const Signature &signature, bool isOneInput) {
  std::set<uint64_t> bins;
  for (const Shift *shift : shifts) {
    if (!shift->bin)
      return "";
    bins.insert(*shift->bin);
  }
  if (signature.isOfRows())
    return familiesText(bins);
  const Grid grid(signature);
  std::vector<std::string> extents;
  for (size_t place = 0; place < grid.ranges(*bins.begin()).size(); ++place) {
    std::vector<Range> ranges;
    ranges.reserve(bins.size());
    for (const uint64_t bin : bins)
      ranges.push_back(grid.ranges(bin)[place]);
    extents.push_back(extentText(*signature.operands[place], operandName(signature, place), ranges));
  }
  std::erase(extents, "");
  const bool areSubnormal =
      std::ranges::all_of(shifts, [](const Shift *shift) { return shift->region == Region::Subnormal; });
  const std::string region = areSubnormal ? ", only where an operand or the result is subnormal" : "";
  const char *lead = isOneInput ? ", with " : ", all with ";
  return (extents.empty() ? "" : lead + joined(extents, ", and ")) + region;
}

/// Where a count grew, no stored input is sure to be a new one, but any of its kind shows the fault.
std::optional<Witness> witnessOf(const Shift &shift, const Result &result, const std::vector<Bin> &profile) {
  if (shift.witness || shift.kind == Shift::Kind::Lost || result.omits.isBrief)
    return shift.witness;
  const Format &format = *result.cell.signature.result;
  for (const Bin &bin : profile) {
    if (bin.index != shift.bin || shift.region.value_or(bin.region) != bin.region)
      continue;
    const Witness &first = bin.firstSpecial;
    if (shift.special && bin.specialCount() != 0 && specialMismatch(format, first.got, first.want) == shift.special)
      return first;
    if (!shift.special && bin.worst.exists() && bin.worst.at.got != bin.worst.at.want)
      return bin.worst.at;
  }
  return std::nullopt;
}

struct Example {
  const Shift *shift = nullptr;
  std::optional<Witness> witness;
};

Example exampleOf(const Shifts &shifts, const Result &result) {
  const std::vector<Bin> profile = result.tally.profile.bins();
  const Shift &first = *std::ranges::max(shifts, {}, &Shift::size);
  std::vector<Example> sure;
  std::vector<Example> ofTheKind;
  for (const Shift *shift : shifts) {
    // A slight growth must not stand for a gross one.
    if (shift->size < first.size / 2)
      continue;
    if (const std::optional<Witness> witness = witnessOf(*shift, result, profile))
      (shift->witness ? sure : ofTheKind).push_back({shift, witness});
  }
  const auto oddness = [&](const Example &each) {
    return oddnessOf(result.cell.signature, each.witness.value_or(Witness()));
  };
  if (const std::vector<Example> &examples = sure.empty() ? ofTheKind : sure; !examples.empty())
    return std::ranges::min(examples, {}, oddness);
  const Occurrences &ofCell =
      first.special ? result.tally.special[static_cast<size_t>(*first.special)] : result.tally.misrounded;
  const bool isShown = ofCell.count != 0 && first.kind != Shift::Kind::Lost && !result.omits.isBrief;
  return {&first, isShown ? std::optional(ofCell.example) : std::nullopt};
}

std::string sentenceOf(const Shifts &shifts, const Shift &shown, const Result &result, Direction direction) {
  const Signature &signature = result.cell.signature;
  const Fault fault = faultOf(shown);
  const std::string noun = signature.isOfRows() ? "row" : "input";
  uint64_t inputs = 0;
  for (const Shift *shift : shifts)
    inputs += shift->inputs;
  const std::string where = whereText(shifts, signature, inputs == 1);
  if (fault != Fault::Error) {
    constexpr std::array comparatives{"more ", "fewer ", ""};
    const std::string subject = counted(inputs, comparatives.at(static_cast<size_t>(direction)) + noun);
    const bool isSinceBest = std::ranges::any_of(shifts, [](const Shift *shift) { return shift->isSinceBest; });
    return fmt::format("{} {} {}{}{}", subject, inputs == 1 ? "gives" : "give", whatItGives(fault), where,
                       isSinceBest ? ", since its best" : "");
  }
  std::set<std::optional<uint64_t>> bins;
  for (const Shift *shift : shifts)
    bins.insert(shift->bin);
  const std::string held = inputs != 0 ? " of " + counted(inputs, noun) : "";
  const std::string among = " in " + counted(bins.size(), signature.isOfRows() ? "group" : "binade") + held;
  const std::string figures = shifts.size() == 1 ? ": " + shown.text : "; for example " + shiftText(result, shown);
  return fmt::format("the largest error {}{}{}{}", direction == Direction::Worse ? "grew" : "shrank", among, where,
                     figures);
}

} // namespace

std::vector<ShiftSummary> summarise(const std::vector<Shift> &shifts, const Result &shownBy, Direction direction) {
  std::map<Fault, Shifts> byFault;
  for (const Shift &shift : shifts)
    byFault[faultOf(shift)].push_back(&shift);
  std::vector<ShiftSummary> summaries;
  summaries.reserve(byFault.size());
  for (const auto &[fault, some] : byFault) {
    const Example example = exampleOf(some, shownBy);
    // A binade whose largest error has moved gives no count of wrong results.
    const bool isOfTheRest =
        fault == Fault::Wrong && some[0]->kind == Shift::Kind::Error && byFault.contains(Fault::Error);
    const std::string sentence = sentenceOf(some, *example.shift, shownBy, direction);
    summaries.push_back({(isOfTheRest ? "outside those binades, " : "") + sentence, example.witness});
  }
  return summaries;
}

ShiftSummary summariseMismatches(const Result &result, Special special) {
  std::vector<Shift> shifts;
  for (const Bin &bin : result.tally.profile.bins())
    if (const uint64_t count = bin.special[static_cast<size_t>(special)]; count != 0)
      shifts.push_back({.kind = Shift::Kind::Mismatch,
                        .bin = bin.index,
                        .region = bin.region,
                        .special = special,
                        .inputs = count,
                        .isCount = true});
  return shifts.empty() ? ShiftSummary() : summarise(shifts, result, Direction::Neither)[0];
}

ShiftSummary summariseMismatches(const Result &result, Special special, const Occurrences &breaking) {
  // The profile has ranges and everyday examples, but only for the cell as a whole.
  const bool areAll = breaking.count == result.tally.special[static_cast<size_t>(special)].count;
  if (const ShiftSummary ofCell = summariseMismatches(result, special); areAll && ofCell.example)
    return ofCell;
  const std::string subject = counted(breaking.count, result.cell.signature.isOfRows() ? "row" : "input");
  const char *given = whatItGives(faultOf({.special = special}));
  return {fmt::format("{} {} {}", subject, breaking.count == 1 ? "gives" : "give", given), breaking.example};
}

} // namespace ulpscope
