// How many inputs a known mismatch excuses, where its ranges also hold inputs that are right.
#pragma once

#include "oracles/rules/budgets.h"
#include "oracles/rules/rule_judge.h"
#include "reports/model/run.h"

namespace ulpscope {

/// What an entry's `counted_on` is for these inputs. None if they are all that its ranges hold.
std::optional<CountedInputs> countedInputsOf(const Coverage &coverage, uint64_t inputs);
/// The `max_count` for a fault that these inputs show `seen` times. It leaves room for another seed.
uint64_t countWithMargin(uint64_t seen, const Coverage &coverage);
/// Whether the entry has a `max_count`, and these inputs can be held to it.
bool countHoldsFor(const BudgetEntry &entry, const Coverage &coverage, uint64_t inputs);

// `entries` are those of the result's cell.
std::vector<GateFailure> excessMismatchesOf(const Result &result, const Judgement &judgement,
                                            const std::vector<const BudgetEntry *> &entries);
/// For each entry that excused some inputs, and whose count could not be checked.
std::vector<std::string> uncheckedCountNotes(const Result &result, const Judgement &judgement,
                                             const std::vector<const BudgetEntry *> &entries);

} // namespace ulpscope
