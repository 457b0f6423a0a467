#include "oracles/rules/rule_selector.h"

#include "core/text.h"

namespace ulpscope {
namespace {

BoxIndex indexOf(const Signature &signature, const std::vector<Rule> &rules, bool ofKnownMismatches) {
  std::vector<BoxIndex::Entry> entries;
  for (size_t place = 0; place < rules.size(); ++place)
    if ((rules[place].kind == Rule::Kind::KnownMismatch) == ofKnownMismatches)
      for (const Box &box : rules[place].where)
        entries.push_back({box, place});
  return {signature, std::move(entries)};
}

} // namespace

RuleSelector::RuleSelector(const Signature &signature, std::vector<Rule> all)
    : signature(signature), rules(std::move(all)), bounds(indexOf(signature, rules, false)),
      knownMismatches(indexOf(signature, rules, true)) {
  for (const Rule &rule : rules) {
    hasFormula |= rule.inherited.has_value();
    hasCount |= rule.isCounted;
    for (const std::vector<Box> *boxes : {&rule.where, &rule.except, &rule.unspecified})
      for (const Box &box : *boxes)
        if (!box.empty())
          ends.insert(ends.end(), {box[0].low, box[0].high});
  }
  std::ranges::sort(ends);
}

bool RuleSelector::covers(const Rule &rule, const Input &input, const Expected &expected) const {
  if (rule.region && *rule.region != expected.region)
    return false;
  if (!rule.families.empty() && !contains(rule.families, RowName::of(input).family))
    return false;
  if (rule.conventions.finiteOnly && !signature.isAllFinite(input, expected.want))
    return false;
  if (rule.inherited && !rule.inherited->allowedAt(*signature.result, input))
    return false;
  const auto holdsInput = [&](const Box &box) { return isInside(signature, box, input); };
  return std::ranges::none_of(rule.except, holdsInput) && std::ranges::none_of(rule.unspecified, holdsInput);
}

bool RuleSelector::givesWay(const Rule &rule) const {
  const auto wins = [&](size_t place) {
    return rules[place].specificity > rule.specificity && rules[place].mayOverride(rule);
  };
  return rule.kind == Rule::Kind::Budget && !rule.isOfFlags && std::ranges::any_of(covering, wins);
}

bool RuleSelector::select(const Input &input, const Expected &expected) {
  bounds.find(input, selected);
  std::erase_if(selected, [&](size_t place) { return !covers(rules[place], input, expected); });
  if (std::ranges::any_of(selected, [&](size_t place) { return rules[place].kind == Rule::Kind::Exemption; }))
    return false;
  if (selected.size() > 1) {
    covering = selected;
    std::erase_if(selected, [&](size_t place) { return givesWay(rules[place]); });
  }
  return true;
}

const std::vector<size_t> &RuleSelector::knownMismatchesAt(const Input &input, const Expected &expected) {
  knownMismatches.find(input, excuses);
  std::erase_if(excuses, [&](size_t place) { return !covers(rules[place], input, expected); });
  return excuses;
}

const std::vector<size_t> &RuleSelector::knownMismatchesFor(const Rule &budget, size_t kind, const Input &input,
                                                            const Expected &expected) {
  knownMismatchesAt(input, expected);
  std::erase_if(excuses,
                [&](size_t place) { return !rules[place].allowed[kind] || !rules[place].mayOverride(budget); });
  return excuses;
}

bool RuleSelector::allowsMismatch(const Rule &budget, size_t kind, const Input &input, const Expected &expected) {
  return budget.allowed[kind] || !knownMismatchesFor(budget, kind, input, expected).empty();
}

const std::vector<size_t> &RuleSelector::chargedFor(size_t kind, const Input &input, const Expected &expected) {
  charged.clear();
  for (const size_t place : selected) {
    const Rule &budget = rules[place];
    if (!hasCount || budget.kind != Rule::Kind::Budget || budget.allowed[kind])
      continue;
    const std::vector<size_t> &known = knownMismatchesFor(budget, kind, input, expected);
    for (const size_t each : known) {
      const auto spares = [&](size_t other) {
        return !rules[other].isCounted && (!rules[other].isDrafted || rules[each].isDrafted);
      };
      if (std::ranges::none_of(known, spares) && !contains(charged, each))
        charged.push_back(each);
    }
  }
  return charged;
}

bool RuleSelector::isUniform(Bits first, size_t count) const {
  const auto next = std::ranges::lower_bound(ends, first);
  return !hasFormula && (next == ends.end() || *next - first >= count);
}

} // namespace ulpscope
