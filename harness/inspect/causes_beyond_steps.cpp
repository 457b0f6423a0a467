#include "harness/inspect/causes_beyond_steps.h"

#include "core/text.h"
#include "core/value.h"
#include "oracles/meaning/kernel_meaning.h"

#include <fmt/format.h>
#include <utility>

namespace ulpscope {
namespace {

/// Takes each rounding mode out of the meaning, and returns their names.
std::vector<std::string> dropModes(Meaning &meaning) {
  std::vector<std::string> names;
  const auto note = [&](Rounding mode) {
    if (mode != Rounding::NearestEven && !contains(names, roundingName(mode)))
      names.push_back(roundingName(mode));
  };
  note(std::exchange(meaning.rounding, std::nullopt).value_or(Rounding::NearestEven));
  for (Step &step : meaning.kernel.content.program)
    note(std::exchange(step.rounding, Rounding::NearestEven));
  return names;
}

/// The last step that narrows a float.
std::optional<size_t> narrowingIn(const Recording &recording) {
  for (size_t place = recording.size(); place-- > 0;) {
    const RecordedStep &step = recording[place];
    if (step.kind != RecordedStep::Kind::Operation || step.operands.empty() || step.type == nullptr)
      continue;
    const Format *from = recording[step.operands[0]].type;
    if (from != nullptr && from->isFloat() && step.type->isFloat() && step.type->width < from->width)
      return place;
  }
  return std::nullopt;
}

/// Only the instruction's text has its flags.
bool mayOnlyContract(const Recording &recording) {
  bool contracts = false;
  for (const RecordedStep &step : recording)
    for (const std::string &word : words(step.text)) {
      if (contains(std::array{"fast", "reassoc", "afn", "arcp", "nnan", "ninf", "nsz"}, word))
        return false;
      contracts = contracts || word == "contract";
    }
  return contracts;
}

/// Of the sums that take a product, the one in which most cancels.
std::optional<size_t> fusedSumIn(const Recording &recording) {
  const auto sizeOf = [](const RecordedStep &step) { return std::abs(step.type->toDouble(step.bits)); };
  std::optional<size_t> found;
  double leastLeft = INFINITY;
  for (size_t place = 0; place < recording.size(); ++place) {
    const RecordedStep &step = recording[place];
    if (step.operation != "addf" && step.operation != "subf")
      continue;
    for (const size_t operand : step.operands) {
      if (recording[operand].operation != "mulf")
        continue;
      const double left = sizeOf(step) / sizeOf(recording[operand]);
      if (!found || left < leastLeft) {
        found = place;
        leastLeft = left;
      }
    }
  }
  return found;
}

bool isFarBetter(const Verdict &traced, const Verdict &compiled) {
  if (traced.special || !(compiled.special || compiled.wrong))
    return false;
  if (compiled.special || !traced.wrong)
    return true;
  return 2 * traced.ulp.value_or(1) < compiled.ulp.value_or(1);
}

} // namespace

std::optional<Cause> ignoredMode(const Evaluation &evaluation, const Recording &recording) {
  Cell plain = evaluation.cell;
  const std::vector<std::string> modes = dropModes(plain.meaning);
  if (modes.empty() || !evaluation.isJudged() || !(evaluation.verdict.wrong || evaluation.verdict.special))
    return std::nullopt;
  const Verdict toNearest = referenceFor(plain).judge(evaluation.input, evaluation.got);
  if (toNearest.skipped || toNearest.wrong || toNearest.special)
    return std::nullopt;
  return Cause{
      Cause::Kind::Mode, narrowingIn(recording),
      fmt::format("the rounding mode {} is ignored: this is the result of rounding to nearest", joined(modes, " or "))};
}

std::optional<Cause> changedByCompiler(const Evaluation &evaluation, const Recording &recording, Reference &reference,
                                       const std::string &why) {
  const Bits traced = recording.back().bits;
  if (!evaluation.isJudged() ||
      !isFarBetter(reference.judge(evaluation.input, traced), reference.judge(evaluation.input, evaluation.got)))
    return std::nullopt;
  const std::optional<size_t> sum = mayOnlyContract(recording) ? fusedSumIn(recording) : std::nullopt;
  if (!sum || !evaluation.cell.code.vectorLibrary.empty())
    return Cause{
        Cause::Kind::Optimiser, {}, "these steps are not at fault, and the compiled code differs from them: " + why};
  return Cause{Cause::Kind::Contraction, sum,
               fmt::format("the flag contract lets LLVM fuse a product into a sum, so that the product is not rounded; "
                           "that matters most in this {}",
                           recording[*sum].operation)};
}

} // namespace ulpscope
