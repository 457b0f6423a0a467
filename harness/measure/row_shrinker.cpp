#include "harness/measure/row_shrinker.h"

#include "core/text.h"
#include "harness/measure/row_sweep.h"
#include "harness/workers/workers.h"
#include "reports/model/figure_text.h"

namespace ulpscope {

// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(GateExample, operands, got, want, description, command)
// NOLINTEND(misc-use-internal-linkage)

namespace {

/// A row with more runs of equal values than this is better known by its name.
constexpr size_t mostRuns = 48;

class Shrinker {
public:
  Shrinker(const Cell &cell, const Rule &rule, const Breach &breach, Workspace &workspace)
      : cell(cell), signature(cell.signature), rule(rule), code(workspace.compiled(cell)), activity(workspace.activity),
        source(cell), reference(cell, OracleMode::Auto, activity), name(breach.worst.at.input),
        values(source.valuesOf(RowName::of(name))), worst(breach.worst) {
    constexpr size_t mostTrials = 400;
    constexpr size_t mostValues = size_t{1} << 20;
    trialsLeft = std::clamp<size_t>(mostValues / (length() * code.require().rowsInCall(length())), 32, mostTrials);
  }

  GateExample shrink() {
    const std::optional<Worst> alone = faultOf(values);
    if (!alone)
      return exampleAmongOthers();
    worst = *alone;
    if (!source.fixedLength())
      forEachStretch([&](size_t first, size_t count) { return count < length() && tryToTake(without(first, count)); },
                     /*shortens=*/true);
    for (size_t operand = 0; operand < values.size(); ++operand)
      if (signature.roles[operand] != RowRole::Scalar)
        level(operand);
    for (size_t operand = 0; operand < values.size(); ++operand)
      if (signature.roles[operand] != RowRole::Scalar)
        roundOff(operand);
    return example();
  }

private:
  size_t length() const { return values[signature.leadOperand()].size(); }

  bool tryToTake(const RowValues &candidate) {
    if (candidate == values || trialsLeft == 0)
      return false;
    --trialsLeft;
    const std::optional<Worst> fault = faultOf(candidate);
    if (!fault || kindOf(*fault) != kindOf(worst))
      return false;
    values = candidate;
    worst = *fault;
    return true;
  }

  /// It stands in every row of the kernel's tensor, as it does for `eval`.
  std::optional<Worst> faultOf(const RowValues &candidate) {
    std::vector<std::vector<Bits>> results;
    try {
      results = resultsInEveryRow(code.require(), signature, candidate, activity);
      reference.load({&candidate, 1});
    } catch (const CellStop &) {
      return std::nullopt;
    } catch (const UserError &) {
      // The code or the meaning has nothing for this length.
      return std::nullopt;
    }
    results.erase(std::ranges::unique(results).begin(), results.end());
    RowScorer scorer(signature, {rule});
    for (const std::vector<Bits> &got : results)
      scorer.score(name, reference, 0, got);
    const auto &breaches = scorer.judgement().breaches;
    return breaches.empty() ? std::nullopt : std::optional(breaches.at(0).worst);
  }

  std::optional<Special> kindOf(const Worst &fault) const {
    return specialMismatch(*signature.result, fault.at.got, fault.at.want);
  }

  /// Ever shorter stretches of the row, as long as there are few of them.
  template <typename Change> void forEachStretch(Change change, bool shortens) {
    for (size_t count = std::bit_ceil(length()); count > 0 && length() / count <= 4 * mostRuns; count /= 2) {
      for (size_t first = 0; first < length();) {
        const bool hasChanged = change(first, std::min(count, length() - first));
        first += hasChanged && shortens ? 0 : count;
      }
    }
  }

  RowValues without(size_t first, size_t count) const {
    RowValues shorter = values;
    for (size_t operand = 0; operand < shorter.size(); ++operand)
      if (std::vector<Bits> &own = shorter[operand]; signature.roles[operand] != RowRole::Scalar)
        own.erase(own.begin() + static_cast<long>(first), own.begin() + static_cast<long>(first + count));
    return shorter;
  }

  /// Fills stretches with a plain value, or else with the one before them.
  void level(size_t operand) {
    const Bits plain = signature.operands[operand]->nearest(operand == signature.leadOperand() ? 0 : 1);
    const auto fill = [&](size_t first, size_t count) {
      const auto filledWith = [&](Bits bits) {
        RowValues changed = values;
        std::fill_n(changed[operand].begin() + static_cast<long>(first), count, bits);
        return changed;
      };
      const RowValues plainly = filledWith(plain);
      return plainly == values || tryToTake(plainly) ||
             tryToTake(filledWith(values[operand][first == 0 ? 0 : first - 1]));
    };
    forEachStretch(fill, /*shortens=*/false);
  }

  /// Gives each value as few digits as will do.
  void roundOff(size_t operand) {
    const Format &format = *signature.operands[operand];
    const std::set<Bits> distinct(values[operand].begin(), values[operand].end());
    for (const Bits bits : distinct.size() <= mostRuns ? distinct : std::set<Bits>()) {
      for (const int digits : {1, 2, 4}) {
        RowValues changed = values;
        const Bits rounder = parseValue(format, fmt::format("{:.{}g}", format.toDouble(bits), digits));
        std::ranges::replace(changed[operand], bits, rounder);
        if (rounder == bits || tryToTake(changed))
          break;
      }
    }
  }

  /// No `eval` would show it.
  GateExample exampleAmongOthers() const {
    const Format &format = *signature.result;
    const std::string row = RowName::of(name).text();
    return {.operands = {row},
            .got = valueText(format, worst.at.got),
            .want = valueText(format, worst.at.want),
            .description = fmt::format("row {}: got {}, want {}. It fails only beside other rows, so the code lets one "
                                       "row affect another, or its results vary",
                                       row, decimalText(format, worst.at.got), decimalText(format, worst.at.want))};
  }

  /// With no operands if it is still long.
  GateExample example() const {
    const Format &format = *signature.result;
    const std::vector<std::string> operands = rowTexts(signature, values);
    if (std::ranges::any_of(operands, [](const std::string &text) { return split(text, ",").size() > mostRuns; }))
      return {};
    const std::string figure =
        kindOf(worst) ? "" : fmt::format(", {} {}", figureText(worst.ulp), rule.maxScaled ? "scaled" : "ULP");
    Cell replayed = cell;
    replayed.meaning.rows.files.clear();
    return {.operands = operands,
            .got = valueText(format, worst.at.got),
            .want = valueText(format, worst.at.want),
            .description = fmt::format("x = [{}], shrunk from {}: got {}, want {}{}", joined(operands, "], ["),
                                       RowName::of(name).text(), decimalText(format, worst.at.got),
                                       decimalText(format, worst.at.want), figure),
            .command = replayed.command("eval", operands)};
  }

  const Cell &cell;
  const Signature &signature;
  const Rule &rule;
  Compiled code;
  Activity activity;
  RowSource source;
  RowReference reference;
  Input name;
  RowValues values;
  Worst worst;
  size_t trialsLeft = 0;
};

} // namespace

std::optional<GateExample> shrunkExample(const Cell &cell, Rule rule, const Breach &breach,
                                         const PoolOptions &options) {
  rule.families.clear();
  const auto shrink = [&](std::monostate, Workspace &workspace) {
    return Shrinker(cell, rule, breach, workspace).shrink();
  };
  const Reply<GateExample> reply = WorkerPool<std::monostate, GateExample>(shrink, options.withOneJob()).ask({});
  return reply.value.operands.empty() ? std::nullopt : std::optional(reply.value);
}

} // namespace ulpscope
