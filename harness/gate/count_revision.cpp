#include "harness/gate/count_revision.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"

namespace ulpscope {
namespace {

using Fields = NewEntry::Fields;

/// The counts that one known mismatch needs for one cell.
class CountReview {
public:
  CountReview(const SurveyedCell &surveyed, const BudgetEntry &entry, size_t place)
      : surveyed(surveyed), entry(entry), all(useIn(surveyed.survey, place)),
        sampled(useIn(surveyed.ofSamples, place)) {}

  Fields raised() const {
    Fields fields;
    // A count of other samples may be that of another gate, so it stays.
    if (const std::optional<GateInputs> &samples = surveyed.samples;
        samples && samples->isAlike(entry) && sampled.charges > samples->sampledLimitOf(entry))
      fields = sampledCountFields(*samples, sampled.charges);
    const GateInputs &gate = surveyed.gateInputs;
    const uint64_t seen = surveyed.isComplete ? all.charges : sampled.charges;
    const std::optional<uint64_t> limit = entry.maxCount || gate.isSeeded() ? entry.maxCount : entry.maxSampled;
    if (seen > limit.value_or(UINT64_MAX))
      fields.emplace_back("max_count", fmt::to_string(surveyed.isComplete ? seen : gate.withMargin(seen)));
    return fields;
  }

  /// It may add a count that the entry lacks.
  Fields lowered() const {
    Fields fields;
    if (surveyed.samples && isSampledCountSlack(*surveyed.samples))
      fields = sampledCountFields(*surveyed.samples, sampled.faults);
    const bool isWhole = surveyed.isComplete && !surveyed.gateInputs.isNarrow();
    if (isWhole && all.faults < entry.maxCount.value_or(UINT64_MAX))
      fields.emplace_back("max_count", fmt::to_string(all.faults));
    return fields;
  }

private:
  static KnownUse useIn(const Survey &survey, size_t place) {
    return survey.known.contains(place) ? survey.known.at(place) : KnownUse();
  }

  bool isSampledCountSlack(const GateInputs &samples) const {
    const uint64_t needed = samples.withMargin(sampled.faults);
    if (!entry.maxSampled)
      return needed < sampled.inputs;
    // The margin of fewer samples would grow to more than it was.
    const auto present = static_cast<double>(samples.sampledLimitOf(entry).value_or(0));
    return samples.isAsMany(entry) && present > slackFactor * static_cast<double>(needed);
  }

  const SurveyedCell &surveyed;
  const BudgetEntry &entry;
  KnownUse all;
  KnownUse sampled;
};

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
    if (entry.rule.kind != Rule::Kind::KnownMismatch)
      continue;
    const auto propose = [&](const Fields &fields, bool edits, const char *flag) {
      notes.push_back(edits ? fmt::format("{}: it now has {}.", entry.place, fieldsText(fields))
                            : fmt::format("{}: {} would give it {}.", entry.place, flag, fieldsText(fields)));
      for (const auto &[key, value] : edits ? fields : Fields())
        editor.put(entry, key, value);
    };
    const CountReview review(surveyed, entry, place);
    const Fields raised = review.raised();
    const Fields lowered = review.lowered();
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
