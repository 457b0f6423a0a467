#include "oracles/rows/row_reference.h"

#include "oracles/meaning/real_meaning.h"
#include "oracles/meaning/real_values.h"
#include "oracles/meaning/row_meaning.h"

#include <utility>

namespace ulpscope {
namespace {

/// To the nearest even whole number, for a magnitude under 2^51.
double wholeOf(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

/// False if `want` is in doubt, or the size of an ulp is and that matters.
bool judgeQuickly(const Format &format, const Near &exact, Bits got, ElementError &error) {
  if (!exact.isKnown())
    return false;
  if (!exact.isFinite()) {
    error = {.want = format.nearest(exact.head)};
    return true;
  }
  const bool isNegative = std::signbit(exact.head);
  const double sign = isNegative ? -1 : 1;
  const double outwards = sign * exact.tail;
  // The double below a power of two lies in the binade of a value that is just short of it.
  const Bits size = std::bit_cast<Bits>(std::abs(exact.head)) - (outwards < 0 ? 1 : 0);
  const int exponent = static_cast<int>(size >> 52) - 1023;
  const int unit = format.unitExponent(exponent);

  // From here on, in ulps.
  const double perUnit = powerOfTwo(-unit);
  const double head = std::abs(exact.head) * perUnit;
  const double tail = outwards * perUnit;
  const double doubt = (exact.radius * perUnit * Near::radiusSlack) + (tail == 0 ? 0 : 0x1p-52);
  double units = wholeOf(head);
  units += wholeOf((head - units) + tail);
  const double offset = (head - units) + tail;
  if (doubt != 0 && !(std::abs(offset) + doubt < 0.5))
    return false;
  error = {.want = format.compose(isNegative, static_cast<uint64_t>(units), unit), .unit = unit};
  if (!format.isFinite(error.want) || !format.isFinite(got))
    return true;
  const double given = sign * format.toDouble(got) * perUnit;
  error.ulp = FigureBounds::around(std::abs((given - units) - offset), doubt);
  // A sum is often exact in a double, and then its error may lie just between two kept figures.
  if (const Near gap = nearness::sumOf(given, -head, 0); doubt == 0 && gap.isExact())
    error.ulp = {keptFigure(std::abs(gap.head)), keptFigure(std::abs(gap.head))};

  const double least = powerOfTwo(format.fractionBits());
  const double reach = exact.radius * perUnit * Near::radiusSlack;
  const bool mayBeBelow = exponent > format.minExponent() && (head - least) + tail < reach;
  const bool mayBeAbove = ((2 * least) - head) - tail <= reach;
  // Twice such an error is kept as 0 too.
  return !(mayBeBelow || mayBeAbove) || (got == error.want && std::abs(offset) + doubt < 0x1p-23);
}

/// A row's results over the reals, at each precision that is asked for.
class ExactRow {
public:
  ExactRow(const Tape &tape, const RowValues &row, Activity activity) : tape(tape), row(row), activity(activity) {}

  RealValue result(size_t element, mpfr_prec_t precision) {
    const auto [entry, isNew] = evaluations.try_emplace(precision, precision);
    if (isNew)
      evaluate(entry->second);
    return entry->second.stepper.realValueOf(entry->second.results[element]);
  }

  /// Of each node, from the first evaluation.
  std::vector<Lanes<long double, 1>> roughValues;

private:
  struct Evaluation {
    explicit Evaluation(mpfr_prec_t precision) : stepper(precision) {}

    RealStepper stepper;
    std::vector<RealStepper::Value> results;
  };

  void evaluate(Evaluation &evaluation) {
    std::vector<RealStepper::Value> values;
    std::vector<RealStepper::Value> operands;
    for (const Node &node : tape.nodes) {
      activity.beat();
      operands.clear();
      for (const NodeId operand : tape.operandsOf(node))
        operands.push_back(values[operand]);
      const Step &step = tape.stepOf(node);
      if (step.kind == Step::Kind::Argument)
        values.push_back(RealStepper::exactly(*step.type, row[node.operands[0]][node.operands[1]]));
      else
        values.push_back(evaluation.stepper.take(tape.kinds[node.kind].alone, operands));
    }
    for (const NodeId result : tape.results)
      evaluation.results.push_back(values[result]);
    for (size_t id = roughValues.size(); id < values.size(); ++id) {
      const Enclosure *value = std::get_if<Enclosure>(values[id].get());
      roughValues.push_back({value != nullptr ? mpfr_get_ld(value->low.get(), MPFR_RNDN) : NAN});
    }
  }

  const Tape &tape;
  const RowValues &row;
  Activity activity;
  std::map<mpfr_prec_t, Evaluation> evaluations;
};

template <typename Test> bool anyValue(const Signature &signature, const RowValues &row, Test test) {
  for (size_t i = 0; i < row.size(); ++i)
    if (std::ranges::any_of(row[i], [&](Bits bits) { return std::invoke(test, *signature.operands[i], bits); }))
      return true;
  return false;
}

} // namespace

struct RowReference::OfLength {
  OfLength(const Cell &cell, size_t length, bool isQuick) : length(length), ways(rowTapeOf(cell, length)) {
    if (isQuick)
      near.emplace(ways.tape);
    promises = {.noNaN = cell.code.hasFastmath("nnan"), .noInfinity = cell.code.hasFastmath("ninf")};
    for (const Tape::Kind &kind : ways.tape.kinds) {
      promises.noNaN |= kind.alone.back().promises.noNaN;
      promises.noInfinity |= kind.alone.back().promises.noInfinity;
    }
  }

  size_t length;
  Sensitivity ways;
  Promises promises;
  std::optional<NearValues> near;
  Slopes<double, rowsAtOnce> quickSlopes;
  Slopes<long double, 1> exactSlopes;
  std::vector<Lanes<long double, 1>> roughValues;
};

RowReference::RowReference(Cell given, OracleMode mode, Activity activity)
    : cell(std::move(given)),
      isQuick(mode == OracleMode::Auto && cell.signature.isNarrow() && cell.signature.result->hasInfinity()),
      activity(activity) {}

RowReference::~RowReference() = default;

void RowReference::load(std::span<const RowValues> given) {
  const size_t length = given[0][cell.signature.leadOperand()].size();
  if (!ofLength || ofLength->length != length) {
    activity.enter("unrolling the meaning");
    ofLength.reset();
    ofLength = std::make_unique<OfLength>(cell, length, isQuick);
  }
  activity.enter("judging results");
  rows = given;
  hasSlopes = false;
  if (std::optional<NearValues> &near = ofLength->near)
    near->evaluate(rows);
}

void RowReference::begin(std::span<const Bits> got) {
  errors.format = cell.signature.result;
  errors.got = got;
  errors.elements.resize(got.size());
}

const RowErrors *RowReference::quickErrors(size_t row, std::span<const Bits> got) {
  const std::optional<NearValues> &near = ofLength->near;
  if (!near)
    return nullptr;
  begin(got);
  const NearLanes &values = near->values();
  const std::vector<NodeId> &results = ofLength->ways.tape.results;
  for (size_t i = 0; i < got.size(); ++i)
    if (!judgeQuickly(*errors.format, values.at(results[i], row), got[i], errors.elements[i]))
      return nullptr;
  leaveOutOpenAnswers(rows[row]);
  errors.scale = [this, row, &values, isGiven = false]() mutable -> RowScale & {
    if (!std::exchange(hasSlopes, true))
      ofLength->quickSlopes.evaluate(ofLength->ways, values.heads);
    if (!std::exchange(isGiven, true))
      ofLength->quickSlopes.giveScale(ofLength->ways, row, scale);
    return scale;
  };
  return &errors;
}

const RowErrors &RowReference::exactErrors(size_t row, std::span<const Bits> got) {
  ++exactCount;
  begin(got);
  const Format &format = *errors.format;
  ExactRow exact(ofLength->ways.tape, rows[row], activity);
  size_t element = 0;
  const auto valueAt = [&](const BigFloat * /*operands*/, mpfr_prec_t precision) {
    return exact.result(element, precision);
  };
  Reference reference({.exact = exactOverReals(valueAt, format), .hasEitherZero = true}, {{&format}, &format},
                      OracleMode::Mpfr);
  for (; element < got.size(); ++element) {
    activity.beat();
    Expected expected = reference.expect({});
    const Verdict verdict = reference.judge({}, expected, got[element]);
    const double ulp = verdict.ulp.value_or(-1);
    errors.elements[element] = {verdict.want, {ulp, ulp}, expected.unitExponent, verdict.skipped, expected.undecided};
  }
  leaveOutOpenAnswers(rows[row]);
  ofLength->roughValues = std::move(exact.roughValues);
  errors.scale = [this, isGiven = false]() mutable -> RowScale & {
    if (!std::exchange(isGiven, true)) {
      ofLength->exactSlopes.evaluate(ofLength->ways, ofLength->roughValues);
      ofLength->exactSlopes.giveScale(ofLength->ways, 0, scale);
    }
    return scale;
  };
  return errors;
}

void RowReference::leaveOutOpenAnswers(const RowValues &row) {
  const Format &format = *errors.format;
  const Promises &promises = ofLength->promises;
  const auto hasNaN = [&] { return anyValue(cell.signature, row, &Format::isNaN); };
  const bool isRuledOut =
      (promises.noNaN && hasNaN()) || (promises.noInfinity && anyValue(cell.signature, row, &Format::isInfinite));
  // A stated function says nothing of inf - inf or 0 / 0: libraries give a limit there, or a NaN.
  std::optional<bool> isNaNOpen;
  for (size_t i = 0; i < errors.elements.size(); ++i) {
    ElementError &error = errors.elements[i];
    // The sign of a sum that is zero depends on its order.
    if (format.isZero(error.want) && format.isZero(errors.got[i]))
      error.want = errors.got[i];
    if (!isRuledOut && format.isFinite(error.want))
      continue;
    if (!isNaNOpen)
      isNaNOpen = promises.noNaN || (!cell.meaning.isOwn() && !hasNaN());
    if (isRuledOut || (format.isNaN(error.want) ? *isNaNOpen : promises.noInfinity))
      error = {.skipped = true};
  }
}

} // namespace ulpscope
