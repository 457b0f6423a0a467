#include "harness/inspect/zoom.h"

#include "harness/measure/batch.h"
#include "harness/plan/selection.h"
#include "oracles/meaning/kernel_meaning.h"

namespace ulpscope {
namespace {

/// Fewer where each reference costs more.
size_t mostInputsFor(const Cell &cell) {
  if (!hasLowering(cell.meaning))
    return 1 << 11;
  return cell.signature.operands[0]->width == 64 ? 1 << 14 : 1 << 16;
}

__int128_t sizeOf(const Format &type, const Range &range) {
  return __int128_t{type.rank(range.high)} - type.rank(range.low) + 1;
}

/// One from each of `count` equal parts.
std::vector<Input> spreadOver(const Format &type, const Range &range, size_t count) {
  const __int128_t space = sizeOf(type, range);
  Random random(range.low);
  std::vector<Input> inputs(count);
  for (size_t i = 0; i < count; ++i) {
    const __int128_t from = space * i / count;
    const __int128_t to = space * (i + 1) / count;
    const __int128_t rank = type.rank(range.low) + from + random.below(to - from);
    inputs[i] = {type.fromRank(static_cast<int64_t>(rank))};
  }
  return inputs;
}

/// Negative if there is nothing to plot.
double badnessOf(const Format &format, const Expected &expected, std::optional<Bits> got) {
  if (!got || expected.skipped)
    return -1;
  if (specialMismatch(format, *got, expected.want))
    return INFINITY;
  if (!format.isFloat())
    return *got != expected.want ? 1 : 0;
  return format.isFinite(*got) ? figureBounds(format, expected, *got).high : -1;
}

} // namespace

Zoom zoomInto(const Cell &cell, const Range &range, Workspace &workspace) {
  constexpr size_t mostPoints = 512;
  const Format &type = *cell.signature.operands[0];
  const __int128_t space = sizeOf(type, range);
  const std::vector<Input> inputs = spreadOver(type, range, std::min<__int128_t>(space, mostInputsFor(cell)));
  const Compiled code = workspace.compiled(cell);
  Reference reference = referenceFor(cell);
  const std::vector<std::optional<Bits>> results = resultsOf(code.require(), reference, inputs, workspace.activity);
  std::vector<Expected> expected(inputs.size());
  reference.expect(inputs, expected);
  std::vector<double> badness(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    badness[i] = badnessOf(*cell.signature.result, expected[i], results[i]);

  Zoom zoom{
      .cell = cell, .outcome = code.outcome, .isExhaustive = space == std::ssize(inputs), .inputs = inputs.size()};
  const long parts = std::min<long>(std::ssize(inputs), mostPoints);
  for (long part = 0; part < parts; ++part) {
    const auto from = badness.begin() + (std::ssize(inputs) * part / parts);
    const auto to = badness.begin() + (std::ssize(inputs) * (part + 1) / parts);
    const size_t worst = std::max_element(from, to) - badness.begin();
    if (badness[worst] < 0)
      continue;
    const Bits got = results[worst].value_or(0);
    const Verdict verdict = reference.judge(inputs[worst], expected[worst], got);
    zoom.points.push_back({{inputs[worst], got, verdict.want}, verdict});
  }
  return zoom;
}

} // namespace ulpscope
