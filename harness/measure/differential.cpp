#include "harness/measure/differential.h"

#include "corpus/repeats.h"
#include "harness/measure/row_sweep.h"
#include "harness/measure/scheduler.h"

#include <ranges>

namespace ulpscope {
namespace {

/// From better to worse.
enum class Grade : uint8_t { Right, Off, Mismatch };

Grade gradeOf(const Format &format, Bits got, Bits want) {
  if (specialMismatch(format, got, want))
    return Grade::Mismatch;
  return canonical(format, want) == got ? Grade::Right : Grade::Off;
}

template <typename Error> Side sideWithLess(Error a, Error b) {
  if (a == b)
    return Side::Neither;
  return a < b ? Side::A : Side::B;
}

/// What is expected of each result may differ, as where either zero is right.
Side favouredOf(Reference &reference, const Input &input, std::array<Expected, 2> expected, Bits a, Bits b) {
  if (expected[0].skipped || expected[1].skipped)
    return Side::Neither;
  const Format &format = *reference.signature().result;
  const Bits want = expected[0].want;
  const Grade first = gradeOf(format, a, want);
  const Grade second = gradeOf(format, b, expected[1].want);
  if (first != second || first != Grade::Off || !format.isFloat())
    return sideWithLess(first, second);
  // On one side of the exact value, steps decide even where both figures round alike.
  const auto isBelow = [&](Bits got) { return format.ordinal(got) < format.ordinal(want); };
  if (isBelow(a) == isBelow(b) && reference.part() != Part::Norm)
    return stepsBetween(format, a, want) < stepsBetween(format, b, want) ? Side::A : Side::B;
  const double firstFigure = reference.figure(input, expected[0], a);
  return sideWithLess(firstFigure, reference.figure(input, expected[1], b));
}

/// The part that an entry judges, or all of a result, with all NaNs alike.
Number judgedOf(const Reference &reference, Number result) {
  const Format &format = *reference.signature().result;
  const Number whole{canonical(format, result.real), canonical(format, result.imaginary)};
  return reference.part() == Part::Norm ? whole : Number{whole.part(reference.part() == Part::Imaginary ? 1 : 0)};
}

uint64_t stepsApart(const Format &format, Bits a, Bits b) {
  if (a == b)
    return 0;
  return !format.isFloat() || format.isNaN(a) || format.isNaN(b) ? Disagreement::unordered : stepsBetween(format, a, b);
}

void compareChunk(Reference &reference, const Piece &piece, std::span<const Input> inputs,
                  const std::function<bool(size_t)> &isRepeat, Differences &found) {
  const Format &format = *reference.signature().result;
  std::array<std::vector<std::optional<Number>>, 2> results;
  for (size_t side = 0; side < results.size(); ++side) {
    piece.activity.blame(piece.cells[side].place);
    results[side] = resultsOf(*piece.cells[side].kernel, reference, inputs, piece.activity);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!results[0][i] || !results[1][i] || isRepeat(i))
      continue;
    ++found.inputs;
    const std::array given{results[0][i].value_or(Number()), results[1][i].value_or(Number())};
    const Number a = judgedOf(reference, given[0]);
    const Number b = judgedOf(reference, given[1]);
    if (a == b)
      continue;
    piece.activity.blame(Activity::noCell);
    const std::array attempts{reference.attempt(inputs[i], given[0]), reference.attempt(inputs[i], given[1])};
    const std::array got{canonical(format, attempts[0].got), canonical(format, attempts[1].got)};
    const std::array expected{reference.decideFor(inputs[i], attempts[0].expected, got[0]),
                              reference.decideFor(inputs[i], attempts[1].expected, got[1])};
    found.add(
        {.steps = std::max(stepsApart(format, a.real, b.real), stepsApart(format, a.imaginary, b.imaginary)),
         .input = inputs[i],
         .got = {a, b},
         .want = expected[0].skipped ? std::nullopt : std::optional(expected[0].other.wholeWant(expected[0].want)),
         .favoured = favouredOf(reference, inputs[i], expected, got[0], got[1])});
  }
}

/// A special mismatch, and then the largest scaled error. Nothing if the row has no answer.
std::optional<std::pair<bool, double>> badnessOf(const RowErrors &errors) {
  const std::optional<WorstElement> scaled = errors.worstScaled(0);
  bool hasMismatch = false;
  for (size_t i = 0; i < errors.elements.size(); ++i)
    hasMismatch |=
        !errors.elements[i].skipped && specialMismatch(*errors.format, errors.got[i], errors.elements[i].want);
  if (!scaled || std::ranges::any_of(errors.elements, &ElementError::undecided) ||
      std::ranges::all_of(errors.elements, &ElementError::skipped))
    return std::nullopt;
  return std::pair(hasMismatch, scaled->figure.high);
}

/// It shows the element at which they are furthest apart.
std::optional<Disagreement> disagreementOf(RowReference &reference, size_t row,
                                           std::span<const std::span<const Bits>> results) {
  const Format &format = *reference.signature().result;
  const auto at = [&](size_t side, size_t i) { return canonical(format, results[side][i]); };
  const auto distance = [&](size_t i) {
    return std::pair(at(0, i) != at(1, i), stepsApart(format, at(0, i), at(1, i)));
  };
  const size_t widest = std::ranges::max(std::views::iota(size_t{0}, results[0].size()), {}, distance);
  if (!distance(widest).first)
    return std::nullopt;
  Disagreement found{.steps = distance(widest).second, .got = {Number{at(0, widest)}, Number{at(1, widest)}}};
  std::array<std::optional<std::pair<bool, double>>, 2> badness;
  for (size_t side = 0; side < badness.size(); ++side) {
    const RowErrors *errors = reference.quickErrors(row, results[side]);
    const std::optional<WorstElement> scaled = errors != nullptr ? errors->worstScaled(0) : std::nullopt;
    if (!scaled || !scaled->figure.certain())
      errors = &reference.exactErrors(row, results[side]);
    badness[side] = badnessOf(*errors);
    if (const ElementError &error = errors->elements[widest]; !error.skipped)
      found.want = Number{error.want};
  }
  if (badness[0] && badness[1])
    found.favoured = sideWithLess(badness[0], badness[1]);
  return found;
}

Differences compareRows(RowReference &reference, const RowSet &rows, const Piece &piece) {
  Differences found;
  const auto compare = [&](const Input &name, size_t row, std::span<const std::span<const Bits>> results) {
    ++found.inputs;
    if (std::optional<Disagreement> disagreement = disagreementOf(reference, row, results)) {
      disagreement->input = name;
      found.add(*disagreement);
    }
  };
  visitRows(reference, rows, piece.begin, piece.end, piece.cells, piece.activity, compare);
  return found;
}

Differences comparePiece(Reference &reference, const Piece &piece) {
  constexpr uint64_t chunkSize = 1 << 16;
  const InputSet &inputs = piece.group.inputs;
  RepeatFinder finder(inputs, piece.begin, piece.end, piece.activity);
  Differences found;
  for (uint64_t first = piece.begin; first < piece.end; first += chunkSize) {
    std::vector<Input> chunk(std::min(piece.end - first, chunkSize));
    inputs.fill(first, chunk);
    for (const CompiledCell &cell : piece.cells)
      cell.kernel->seek(first);
    const std::span<const uint8_t> repeats = finder.mark(chunk);
    const auto isRepeat = [&](size_t i) { return !repeats.empty() && repeats[i] != 0; };
    compareChunk(reference, piece, chunk, isRepeat, found);
  }
  return found;
}

} // namespace

// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(Disagreement, steps, input, got, want, favoured)
ULPSCOPE_MESSAGE(Differences, inputs, favours, widest)
// NOLINTEND(misc-use-internal-linkage)

std::vector<CellPair> differences(const Plan &plan, bool shareMeaning, const PoolOptions &options) {
  std::vector<CellPair> pairs(plan.groups.size());
  PieceWork<Differences> work;
  work.perform = [&](const Piece &piece) {
    // The first cell's part speaks for both.
    std::vector<Differences> parts(piece.cells.size());
    if (piece.cells.size() != 2)
      return parts;
    if (const RowSet *rows = piece.group.inputs.rows()) {
      RowReference reference(piece.group.cells[0], plan.oracle, piece.activity);
      parts[0] = compareRows(reference, *rows, piece);
    } else {
      Reference reference = plan.referenceFor(piece.group);
      parts[0] = comparePiece(reference, piece);
    }
    return parts;
  };
  work.collect = [&](size_t position, const Differences &part) { pairs.at(position / 2).differences.merge(part); };
  work.finish = [&](const Group &group, const std::vector<Outcome> &outcomes) {
    ensure(group.cells.size() == 2, "a group of a differential test has two cells");
    CellPair &pair = pairs.at(group.position / 2);
    pair.cells = {group.cells[0], group.cells[1]};
    pair.outcomes = {outcomes[0], outcomes[1]};
    pair.coverage = group.coverage;
    if (!pair.measured())
      pair.differences = {};
    if (!shareMeaning)
      pair.forgetMeaning();
  };
  runPlan(plan, work, options);
  return pairs;
}

} // namespace ulpscope
