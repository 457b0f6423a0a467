#include "harness/measure/reuse.h"

#include "core/cell_options.h"
#include "core/text.h"
#include "embedded/measureVersion.h"
#include "harness/workers/messages.h"

#include <cereal/types/set.hpp>

namespace ulpscope {

// A field that is added to these must be named here, so no part of a rule can be left out of a key.
// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(Conventions, smallerGap, overflow, mayFlushOperand, mayFlushResult, mayRoundTowardZero, finiteOnly,
                 zerosAlike)

template <typename Archive> void save(Archive &archive, const Rule &rule) {
  const auto &[kind, text, specificity, isOfFlags, isDrafted, standsFor, where, except, unspecified, region, families,
               maxUlp, maxSteps, slope, maxAbsolute, maxScaled, atol, rtol, isFaithful, inherited, allowed, isCounted,
               conventions] = rule;
  // The text names the formula. That of a budget also has its line, which may move.
  archive(kind, inherited ? text : "", specificity, isOfFlags, isDrafted, standsFor);
  archive(where, except, unspecified, region, families);
  archive(maxUlp, maxSteps, slope, maxAbsolute, maxScaled, atol, rtol, isFaithful, allowed, isCounted, conventions);
}
// NOLINTEND(misc-use-internal-linkage)

std::optional<ReuseKey> reuseKeyFor(const Plan &plan, const Group &group, size_t place, const Outcome &outcome,
                                    const std::vector<Input> &seeds, const std::vector<Rule> &rules) {
  if (!outcome.measured() || outcome.fingerprint.empty())
    return std::nullopt;
  const Cell &cell = group.cells[place];
  const std::vector<std::string> facts{contentHash(embedded::measureVersion),
                                       mpfr_get_version(),
                                       encodeMessage(plan.oracle),
                                       outcome.fingerprint,
                                       encodeMessage(withoutFiles(cell)),
                                       encodeMessage(cell.kernelFile().content),
                                       group.coverage.inputSet,
                                       encodeMessage(seeds)};
  return ReuseKey{.figures = contentHash(encodeMessage(facts)), .rules = contentHash(encodeMessage(rules))};
}

} // namespace ulpscope
