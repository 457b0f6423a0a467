#include "harness/plan/outside_code.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/external/command.h"

namespace ulpscope {
namespace {

bool hasModeOfItsOwn(const Meaning &meaning) { return meaning.hasRow() && findOp(meaning.op).takesRoundingMode; }

/// An empty one is the mode that the code has by itself.
std::vector<std::optional<Rounding>> modesOfC(const std::vector<std::string> &asked) {
  if (contains(asked, Selection::all))
    return {Rounding::NearestEven, Rounding::Downward, Rounding::Upward, Rounding::TowardZero};
  std::vector<std::optional<Rounding>> modes;
  for (const std::string &name : asked) {
    modes.push_back(name == defaultRoundingName ? std::nullopt : std::optional(parseRounding(name)));
    if (modes.back() == Rounding::NearestAway)
      throw UserError("--rounding {} is only for truncf: C has no such mode for code to run in", name);
  }
  return modes;
}

} // namespace

const Lowering &externalLowering() {
  return *std::ranges::find_if(allLowerings(), [](const Lowering &lowering) { return lowering.backend->isExternal; });
}

void requireUsableOutsideCode(const Code &code, const std::vector<Cell> &subjects) {
  if (code.is<Code::Symbol>() && code.libraries.empty())
    throw UserError("--symbol needs --library, such as libm.so.6");
  if (!code.isOutside() || subjects.empty())
    return;
  const Cell &first = subjects[0];
  const auto isOther = [&](const Cell &cell) {
    return cell.meaning.op != first.meaning.op || cell.signature != first.signature ||
           cell.meaning.rounding != first.meaning.rounding;
  };
  if (code.is<Code::Command>())
    commandWords(code.as<Code::Command>().line);
  if (code.is<Code::Results>() && std::ranges::any_of(subjects, isOther))
    throw UserError("--results is one op in one type: give --op and --type, and for a conversion --to");
  if (code.is<Code::Results>() && subjects.size() > 1)
    throw UserError("--results holds one result for each input, and {} has several; name the op of one",
                    first.meaning.op);
  if (!code.is<Code::Symbol>() && (code.ftz || !code.vector.empty()))
    throw UserError("--ftz and --vector cannot reach into a program or a file of results");
}

std::vector<Cell> inModesOfOutsideCode(const std::vector<Cell> &subjects, const Selection &selection) {
  if (selection.roundings.empty() || !selection.common.code.isOutside())
    return subjects;
  std::vector<Cell> cells;
  for (const Cell &subject : subjects) {
    if (subject.meaning.reading == Reading::Stepwise)
      throw UserError("--rounding needs a meaning over the reals: step by step, each op has its own mode");
    const bool keepsMode = hasModeOfItsOwn(subject.meaning);
    for (const std::optional<Rounding> mode :
         keepsMode ? std::vector{subject.meaning.rounding} : modesOfC(selection.roundings))
      cells.emplace_back(subject).meaning.rounding = mode;
  }
  // The tables have a row for each op and mode.
  const auto order = [&](const Cell &cell) {
    const auto isOfOp = [&](const Cell &other) {
      return other.meaning.op == cell.meaning.op && other.meaning.result == cell.meaning.result;
    };
    return std::pair(std::ranges::find_if(subjects, isOfOp), cell.meaning.rounding);
  };
  std::ranges::stable_sort(cells, {}, order);
  return cells;
}

void requireModeCanHold(const Cell &cell) {
  if (cell.meaning.rounding && !cell.code.isOutside() && !hasModeOfItsOwn(cell.meaning))
    throw UserError("--rounding is for outside code, and the lowering {} always rounds {} to nearest",
                    cell.code.lowering, cell.meaning.op);
}

Code codeUnder(const Lowering &lowering, Code code) {
  code.lowering = lowering.name;
  code.expandsComplex &= !lowering.isOnlyForComplex() && !lowering.backend->isExternal;
  if (!lowering.takesComplexRange && !code.expandsComplex)
    code.complexRange.clear();
  if (!lowering.backend->callsLibm)
    code.vectorLibrary.clear();
  // A library that is given for its symbol must not also stand in for the libm that it is compared with.
  if (lowering.backend->isExternal != code.is<Code::Symbol>())
    code.libraries.clear();
  if (!lowering.backend->isExternal)
    code.source = Code::BareOp();
  return code;
}

} // namespace ulpscope
