#include "harness/gate/count_revision.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"

namespace ulpscope {
namespace {

using Fields = NewEntry::Fields;

/// How many inputs one entry has excused.
struct Charges {
  uint64_t ofGate = 0;
  /// Of all that the gate could draw, if they were tried.
  std::optional<uint64_t> ofAll;
};

Charges chargesOf(const SurveyedCell &surveyed, size_t place) {
  const auto in = [&](const Survey &survey) { return survey.charges.contains(place) ? survey.charges.at(place) : 0; };
  return {in(surveyed.ofGate), surveyed.isComplete ? std::optional(in(surveyed.survey)) : std::nullopt};
}

Fields raisedCounts(const BudgetEntry &entry, const GateInputs &inputs, const Charges &charges) {
  Fields fields;
  const bool breaksSampled = charges.ofGate > inputs.sampledLimitOf(entry).value_or(UINT64_MAX);
  if (breaksSampled && inputs.isSeeded())
    fields = sampledCountFields(inputs, charges.ofGate);
  const bool breaksCount = charges.ofAll.value_or(charges.ofGate) > entry.maxCount.value_or(UINT64_MAX);
  if (breaksCount || (breaksSampled && !inputs.isSeeded()))
    fields.emplace_back("max_count", fmt::to_string(charges.ofAll.value_or(inputs.withMargin(charges.ofGate))));
  return fields;
}

bool isSampledCountSlack(const BudgetEntry &entry, const GateInputs &inputs, uint64_t seen) {
  if (!entry.maxSampled || !inputs.isSeeded())
    return false;
  if (!inputs.isAlike(entry))
    return !inputs.isNarrow();
  const auto present = static_cast<double>(inputs.sampledLimitOf(entry).value_or(0));
  return present > slackFactor * static_cast<double>(inputs.withMargin(seen));
}

Fields loweredCounts(const BudgetEntry &entry, const GateInputs &inputs, const Charges &charges) {
  Fields fields;
  if (isSampledCountSlack(entry, inputs, charges.ofGate))
    fields = sampledCountFields(inputs, charges.ofGate);
  if (charges.ofAll && !inputs.isNarrow() && *charges.ofAll < entry.maxCount.value_or(0))
    fields.emplace_back("max_count", fmt::to_string(*charges.ofAll));
  return fields;
}

std::string fieldsText(const Fields &fields) {
  std::vector<std::string> texts;
  for (const auto &[key, value] : fields)
    texts.push_back(fmt::format("{} = {}", key, value));
  return joined(texts, ", ");
}

bool isDraftedFor(const BudgetEntry &entry, const Cell &cell) {
  return entry.rule.isDrafted && entry.namesAlone(cell.name()) && entry.selectors.size() == draftedNames(cell).size();
}

} // namespace

std::vector<std::string> reviseCounts(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries,
                                      const RevisionOptions &options, BudgetsEditor &editor) {
  std::vector<std::string> notes;
  for (size_t place = 0; place < entries.size(); ++place) {
    const BudgetEntry &entry = *entries[place];
    const auto propose = [&](const Fields &fields, bool edits, const char *flag) {
      const char *advice = edits ? "{}: it now has {}." : "{}: {} would fit; {} writes that.";
      notes.push_back(fmt::format(fmt::runtime(advice), entry.place, fieldsText(fields), flag));
      for (const auto &[key, value] : edits ? fields : Fields())
        editor.put(entry, key, value);
    };
    const Charges charges = chargesOf(surveyed, place);
    const Fields raised = raisedCounts(entry, surveyed.gateInputs, charges);
    const Fields lowered = loweredCounts(entry, surveyed.gateInputs, charges);
    if (!isDraftedFor(entry, surveyed.cell)) {
      if (!raised.empty())
        notes.push_back(fmt::format("{}: {} needs {}; a count that you wrote is left to you.", entry.place,
                                    surveyed.cell.label(), fieldsText(raised)));
    } else if (!raised.empty()) {
      propose(raised, options.loosens, "--loosen");
    } else if (!lowered.empty() && surveyed.fartherFailure.empty()) {
      propose(lowered, options.tightens, "--tighten");
    }
  }
  return notes;
}

} // namespace ulpscope
