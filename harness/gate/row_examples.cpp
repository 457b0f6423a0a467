#include "harness/gate/row_examples.h"

#include "harness/gate/failures.h"
#include "harness/measure/row_shrinker.h"

namespace ulpscope {

void shrinkRowExamples(const Gate &gate, const std::vector<Judgement> &judgements, const PoolOptions &options,
                       Run &run) {
  for (size_t place = 0; run.verdict && place < run.results.size(); ++place) {
    const Result &result = run.results[place];
    GateCase &gateCase = run.verdict->cases.at(place);
    if (!result.cell.signature.isOfRows() || gateCase.state != GateCase::State::Failed)
      continue;
    const std::vector<Rule> rules = gate.rulesFor(result.cell, result.outcome);
    // The failures begin with the breaches, unless a known failure has excused those.
    auto failure = gateCase.failures.begin();
    for (const auto &[rule, breach] : judgements.at(place).breaches) {
      if (failure->isRegression)
        break;
      if (const std::optional<GateExample> example = shrunkExample(result.cell, rules.at(rule), breach, options))
        failure->example = example;
      failure += std::ssize(failuresOfBreach(result, rules.at(rule), breach));
    }
  }
}

} // namespace ulpscope
