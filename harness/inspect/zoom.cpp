#include "harness/inspect/zoom.h"

#include "corpus/input_set.h"
#include "harness/measure/batch.h"
#include "harness/plan/selection.h"
#include "oracles/meaning/kernel_meaning.h"

namespace ulpscope {
namespace {

/// Fewer where each reference costs more.
size_t mostInputsFor(const Cell &cell) {
  if (cell.signature.hasComplex())
    return hasLowering(cell.meaning) && cell.signature.isNarrow() ? 1 << 14 : 1 << 12;
  if (!hasLowering(cell.meaning))
    return 1 << 11;
  return cell.signature.operands[0]->width == 64 ? 1 << 14 : 1 << 16;
}

__int128_t sizeOf(const Format &type, const Range &range) {
  return __int128_t{type.rank(range.high)} - type.rank(range.low) + 1;
}

/// One range, cut into equal strips that each give one value.
struct Axis {
  Axis(const Format &type, const Range &range, size_t mostValues, size_t mostParts)
      : type(type), range(range), size(sizeOf(type, range)), strips(std::min<__int128_t>(size, mostValues)),
        parts(std::min(strips, mostParts)) {
    // So that no strip lies in two parts, unless each is one value.
    if (!hasStripForEach())
      strips -= strips % parts;
  }

  bool hasStripForEach() const { return size - strips == 0; }

  Bits draw(size_t strip, Random &random) const {
    const __int128_t from = size * strip / strips;
    const __int128_t to = size * (strip + 1) / strips;
    return type.fromRank(static_cast<int64_t>(type.rank(range.low) + from + random.below(to - from)));
  }

  size_t partOf(size_t strip) const { return (((strip + 1) * parts) - 1) / strips; }

  const Format &type;
  Range range;
  __int128_t size;
  size_t strips;
  size_t parts;
};

/// Inputs, and the tile that each lies in.
struct Spread {
  std::vector<Input> inputs;
  std::vector<size_t> tiles;
};

/// One for each strip, or for each crossing of two.
Spread spreadOver(const std::vector<Axis> &axes, const std::vector<Domain> &domains) {
  Random random(axes[0].range.low);
  Spread spread;
  for (size_t row = 0; row < (axes.size() > 1 ? axes[1].strips : 1); ++row) {
    for (size_t column = 0; column < axes[0].strips; ++column) {
      Input &input = spread.inputs.emplace_back();
      for (size_t place = 0; place < domains.size(); ++place)
        input[place] = place < axes.size() ? axes[place].draw(place == 0 ? column : row, random)
                                           : domains[place].drawModerate(random);
      spread.tiles.push_back(axes[0].partOf(column) + (axes.size() > 1 ? axes[1].partOf(row) * axes[0].parts : 0));
    }
  }
  return spread;
}

/// Negative if there is nothing to plot.
double badnessOf(const Format &format, const Expected &expected, Bits got) {
  if (expected.skipped)
    return -1;
  if (specialMismatch(format, got, expected.want))
    return INFINITY;
  if (!format.isFloat())
    return got != expected.want ? 1 : 0;
  return format.isFinite(got) ? figureBounds(format, expected, got).high : -1;
}

} // namespace

Zoom zoomInto(const Cell &cell, const Box &box, Workspace &workspace) {
  const Format &format = *cell.signature.result;
  const bool isPlane = box.size() > 1;
  const auto mostValues = static_cast<size_t>(isPlane ? std::sqrt(mostInputsFor(cell)) : mostInputsFor(cell));
  std::vector<Axis> axes;
  Zoom zoom{.cell = cell, .isExhaustive = cell.signature.wholeOperands().size() == 1 + cell.code.constants.size()};
  for (const Range &range : box) {
    const Axis &axis = axes.emplace_back(*cell.signature.operands[0], range, mostValues, isPlane ? 64 : 512);
    zoom.isExhaustive &= axis.hasStripForEach();
    zoom.parts.push_back(axis.parts);
  }
  if (cell.code.constants.contains(0))
    throw UserError("the first operand is a constant, so there is nothing to zoom into");
  const auto [inputs, tiles] = spreadOver(axes, InputSet(cell, {.kind = InputKind::Sampled}).domains());
  const Compiled code = workspace.compiled(cell);
  Reference reference = referenceFor(cell);
  const std::vector<std::optional<Number>> results = resultsOf(code.require(), reference, inputs, workspace.activity);
  std::vector<Attempt> attempts = attemptsAt(reference, inputs, results);

  // By tile: its badness, and its place.
  std::map<size_t, std::pair<double, size_t>> worst;
  for (size_t i = 0; i < inputs.size(); ++i) {
    auto &[got, expected] = attempts[i];
    expected = reference.decideFor(inputs[i], expected, got);
    const double badness = results[i] ? badnessOf(format, expected, got) : -1;
    if (badness >= 0 && (!worst.contains(tiles[i]) || badness > worst[tiles[i]].first))
      worst[tiles[i]] = {badness, i};
  }
  zoom.outcome = code.outcome;
  zoom.inputs = inputs.size();
  for (const auto &[tile, found] : worst) {
    const Input &input = inputs[found.second];
    auto &[got, expected] = attempts[found.second];
    const Verdict verdict = reference.judge(input, expected, got);
    zoom.points.push_back({{input, got, verdict.want, verdict.other}, verdict, tile});
  }
  return zoom;
}

} // namespace ulpscope
