#include "harness/inspect/explanation.h"

#include "core/limits.h"
#include "core/text.h"
#include "core/value.h"
#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "harness/inspect/causes_beyond_steps.h"
#include "oracles/meaning/kernel_meaning.h"

#include <fmt/format.h>
#include <regex>

namespace ulpscope {
namespace {

std::string digitsOf(const BigFloat &value) {
  std::array<char, 64> text{};
  mpfr_snprintf(text.data(), text.size(), "%.20Rg", value.get());
  return text.data();
}

/// LLVM's integers have no sign, so the cell says which of its own are unsigned.
const Format &shownType(const Recording &recording, size_t place, const Signature &signature) {
  const RecordedStep &step = recording[place];
  const bool isOperand = step.kind == RecordedStep::Kind::Argument && place < signature.arity();
  const bool isUnsigned = step.operation == "fptoui" || (isOperand && signature.operands[place]->isUnsigned()) ||
                          (place + 1 == recording.size() && signature.result->isUnsigned());
  return isUnsigned ? unsignedFormat(*step.type) : *step.type;
}

ExplainedStep explained(const RecordedStep &step, const Format &type, const ShadowStep &shadow) {
  ExplainedStep shown{.instruction = step.text, .value = decimalText(type, step.bits), .matters = shadow.matters};
  if (step.type->isFloat()) {
    shown.shadow = digitsOf(shadow.value);
    shown.ulp = fmt::format("{:.3g}", shadow.error);
  }
  return shown;
}

Recording recordingOf(const Cell &cell, const Input &input, Compiler &compiler) {
  Cell followed = cell;
  if (auto *file = std::get_if<KernelFile>(&followed.code.source)) {
    UserKernel &kernel = file->content;
    const bool keepsPlaces = deviceOf(cell).isNative && cell.code.mlirOpt.empty() && !kernel.placedSource.empty();
    if (keepsPlaces)
      kernel.source = kernel.placedSource;
    // Values cannot be followed through memory, so a pipeline gets the code for one element.
    if (keepsPlaces || !kernel.written.ports.empty())
      kernel.written = {};
  }
  Build build(compiler, followed);
  return deviceOf(cell).trace(build, input);
}

/// What a user calls the value that a step comes of.
class UsersNames {
public:
  explicit UsersNames(const Cell &cell) : file(std::filesystem::path(cell.kernelFile().path).filename()) {
    if (!cell.code.isKernel() || isStream(cell.kernelFile().path))
      return;
    lines = split(readText(cell.kernelFile().path, limits::kernelFileBytes), "\n");
    // A tensor's operands need not be its function's arguments in order.
    const std::vector<std::string> place = split(cell.code.kernel().place, ":");
    if (cell.code.kernel().written.ports.empty() && place.size() > 2)
      arguments = namesOn(std::stoul(place[place.size() - 2]), std::regex(R"((%[\w$.-]+)\s*:)"));
    if (arguments.size() != cell.signature.arity())
      arguments.clear();
  }

  /// Empty if that is not known.
  std::string of(const RecordedStep &step, size_t place) const {
    static const std::regex result(R"(^\s*(%[\w$.-]+)[^=]*=)");
    if (step.kind == RecordedStep::Kind::Argument)
      return place < arguments.size() ? arguments[place] : "";
    if (step.line == 0 || lines.empty())
      return "";
    const std::vector<std::string> names = namesOn(step.line, result);
    return fmt::format("{}{}:{}", names.empty() ? "" : names[0] + " at ", file, step.line);
  }

private:
  std::vector<std::string> namesOn(size_t number, const std::regex &pattern) const {
    constexpr size_t longestLine = 1000;
    const std::string line = number - 1 < lines.size() ? lines[number - 1].substr(0, longestLine) : "";
    return {std::sregex_token_iterator(line.begin(), line.end(), pattern, 1), std::sregex_token_iterator()};
  }

  std::string file;
  std::vector<std::string> lines;
  std::vector<std::string> arguments;
};

const char *whyCompiledDiffers(const Cell &cell, const Cause &cause) {
  if (cause.kind == Cause::Kind::Poison)
    return "poison lets the optimiser give any result";
  if (!cell.code.vectorLibrary.empty())
    return "the compiled loop calls the vector library, and these steps call libm";
  if (!cell.code.fastmath.empty())
    return "the fast-math flags let the optimiser rewrite these steps";
  return "LLVM's optimiser or code generator has changed these steps, as it may by keeping excess precision";
}

} // namespace

Explanation explanationOf(const Evaluation &evaluation, Compiler &compiler) {
  const Cell &cell = evaluation.cell;
  const Format &format = *cell.signature.result;
  Reference reference = referenceFor(cell);
  const Recording recording = recordingOf(cell, evaluation.input, compiler);
  const UsersNames names(cell);
  const Trace trace(recording);
  const std::vector<ShadowStep> shadow = shadowOf(trace);
  // One part alone does not show that the whole is an infinity, of which any may be right.
  const bool isRightInfinity = cell.signature.givesComplex && evaluation.isJudged() && evaluation.badness() == 0 &&
                               !format.isFinite(reference.expect(evaluation.input).want);
  Cause cause = isRightInfinity ? Cause{.text = "the result is right"}
                                : findCause(trace, shadow, reference, evaluation.input, evaluation.got);
  const bool differs = canonical(format, recording.back().bits) != canonical(format, evaluation.got);
  const std::string disagreement = differs ? whyCompiledDiffers(cell, cause) : "";
  if (differs && cause.kind != Cause::Kind::Poison && !isRightInfinity)
    cause = changedByCompiler(evaluation, recording, reference, disagreement).value_or(cause);
  cause = ignoredMode(evaluation, recording).value_or(cause);

  Explanation explanation{
      .evaluation = evaluation, .cause = {.kind = cause.kind, .text = cause.text}, .traced = recording.back().bits};
  for (size_t i = 0; i < recording.size(); ++i) {
    const bool isInnerCopy = recording[i].kind == RecordedStep::Kind::Copy && i + 1 != recording.size();
    if (recording[i].kind == RecordedStep::Kind::Constant || isInnerCopy)
      continue;
    const Format &type = shownType(recording, i, cell.signature);
    ExplainedStep &shown = explanation.steps.emplace_back(explained(recording[i], type, shadow[i]));
    shown.source = names.of(recording[i], i);
    if (cause.step != i)
      continue;
    explanation.cause.step = explanation.steps.size() - 1;
    explanation.cause.text += shown.source.empty() ? "" : " (" + shown.source + ")";
  }
  if (findLowering(cell.code.lowering).takesPipeline && !cell.code.kernel().written.ports.empty())
    explanation.cause.text += "; these steps come of applying the pipeline to the code for one element";
  if (!evaluation.outcome.modelled.empty())
    explanation.cause.text += "; host models stood in for " + joined(evaluation.outcome.modelled, ", ");
  explanation.disagreement = disagreement;
  return explanation;
}

} // namespace ulpscope
