#include "reports/model/shift_summary.h"

#include "core/text.h"
#include "oracles/score/grid.h"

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
    return place == 0 ? "the real part" : "the imaginary part";
  return place == 0 ? "x" : "y";
}

/// Empty if the ranges lie all over the operand's values.
std::string extentText(const Format &format, const std::string &name, const std::vector<Range> &ranges) {
  const auto rank = [&](Bits bits) { return format.rank(bits); };
  const Bits low = std::ranges::min(ranges, {}, [&](const Range &range) { return rank(range.low); }).low;
  const Bits high = std::ranges::max(ranges, {}, [&](const Range &range) { return rank(range.high); }).high;
  const auto between = [&](const std::string &what, Bits from, Bits to) {
    return fmt::format("{} from {} to {}", what, decimalText(format, from), decimalText(format, to));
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

/// ", with x negative", or empty.
std::string whereText(const Shifts &shifts, const Signature &signature) {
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
    for (const uint64_t bin : bins)
      ranges.push_back(grid.ranges(bin)[place]);
    extents.push_back(extentText(*signature.operands[place], operandName(signature, place), ranges));
  }
  std::erase(extents, "");
  const bool areSubnormal =
      std::ranges::all_of(shifts, [](const Shift *shift) { return shift->region == Region::Subnormal; });
  const std::string region = areSubnormal ? ", only where an operand or the result is subnormal" : "";
  return (extents.empty() ? "" : ", with " + joined(extents, " and ")) + region;
}

/// How many binades lie between it and 2, which shows more than 1 does. A zero, an infinity or a NaN is furthest.
double oddnessOf(const Format &format, Bits bits) {
  constexpr double ofSpecialValue = 2000;
  if (!format.isFloat())
    return std::bit_width(format.isNegative(bits) ? ~bits & format.mask() : bits);
  if (!format.isFinite(bits) || format.isZero(bits))
    return ofSpecialValue;
  return std::abs(std::log2(std::abs(format.toDouble(bits))) - 1);
}

double oddnessOf(const Signature &signature, const Witness &witness) {
  if (signature.isOfRows())
    return static_cast<double>(Grid(signature).binOf(witness.input) / lengthBands);
  double sum = 0;
  for (size_t place = 0; place < signature.arity(); ++place)
    sum += oddnessOf(*signature.operands[place], witness.input[place]);
  return sum;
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

std::optional<Witness> exampleOf(const Shifts &shifts, const Result &result) {
  const std::vector<Bin> profile = result.tally.profile.bins();
  const double largest = std::ranges::max(shifts, {}, &Shift::size)->size;
  std::vector<Witness> sure;
  std::vector<Witness> ofTheKind;
  for (const Shift *shift : shifts) {
    // A slight growth must not stand for a gross one.
    if (shift->size < std::min(largest, std::sqrt(largest)))
      continue;
    if (const std::optional<Witness> witness = witnessOf(*shift, result, profile))
      (shift->witness ? sure : ofTheKind).push_back(*witness);
  }
  const std::vector<Witness> &witnesses = sure.empty() ? ofTheKind : sure;
  if (!witnesses.empty())
    return std::ranges::min(witnesses, {}, [&](const Witness &each) { return oddnessOf(result.cell.signature, each); });
  const Shift &first = *shifts[0];
  const Occurrences &ofCell =
      first.special ? result.tally.special[static_cast<size_t>(*first.special)] : result.tally.misrounded;
  const bool isShown = ofCell.count != 0 && first.kind != Shift::Kind::Lost && !result.omits.isBrief;
  return isShown ? std::optional(ofCell.example) : std::nullopt;
}

std::string sentenceOf(Fault fault, const Shifts &shifts, const Result &result, Direction direction) {
  const Signature &signature = result.cell.signature;
  const bool isWorse = direction == Direction::Worse;
  const std::string noun = signature.isOfRows() ? "row" : "input";
  uint64_t inputs = 0;
  for (const Shift *shift : shifts)
    inputs += shift->inputs;
  const std::string where = whereText(shifts, signature);
  if (fault != Fault::Error) {
    const std::string subject = counted(inputs, (isWorse ? "more " : "fewer ") + noun);
    const bool isSinceBest = std::ranges::any_of(shifts, [](const Shift *shift) { return shift->isSinceBest; });
    return fmt::format("{} {} {}{}{}", subject, inputs == 1 ? "gives" : "give", whatItGives(fault), where,
                       isSinceBest ? ", since its best" : "");
  }
  const std::string among = inputs != 0 ? " among " + counted(inputs, noun) : "";
  const Shift &largest = *std::ranges::max(shifts, {}, &Shift::size);
  const std::string figures = shifts.size() == 1 ? ": " + largest.text : "; most " + shiftText(result, largest);
  return fmt::format("the largest error {}{}{}{}", isWorse ? "grew" : "shrank", among, where, figures);
}

} // namespace

std::vector<ShiftSummary> summarise(const std::vector<Shift> &shifts, const Result &shownBy, Direction direction) {
  std::map<Fault, Shifts> byFault;
  for (const Shift &shift : shifts)
    byFault[faultOf(shift)].push_back(&shift);
  std::vector<ShiftSummary> summaries;
  summaries.reserve(byFault.size());
  for (const auto &[fault, some] : byFault)
    summaries.push_back({sentenceOf(fault, some, shownBy, direction), exampleOf(some, shownBy)});
  return summaries;
}

} // namespace ulpscope
