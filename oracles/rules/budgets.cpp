#include "oracles/rules/budgets.h"

#include "core/rounding.h"
#include "core/settings_file.h"
#include "core/text.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/ops/ops.h"

namespace ulpscope {
namespace {

using Names = std::vector<std::string>;

struct Section {
  std::string name;
  /// None for a known failure, which is no rule.
  std::optional<Rule::Kind> kind;
  /// Beyond the selectors and `reason`.
  Names keys;
  bool needsReason = false;
};

const std::vector<Section> &sections() {
  static const std::vector<Section> all{
      {"budget",
       Rule::Kind::Budget,
       {"region", "range", "where", "max_ulp", "max_steps", "max_abs", "max_scaled", "family", "atol", "rtol", "allow",
        "drafted", "overrides"}},
      {"known_mismatch",
       Rule::Kind::KnownMismatch,
       {"region", "range", "where", "kind", "max_count", "max_sampled", "sampled_with", "drafted", "overrides"}},
      {"known_failure", std::nullopt, {"drafted", "overrides"}, true},
      {"exempt", Rule::Kind::Exemption, {"region", "range", "where", "family"}, true},
  };
  return all;
}

size_t indexIn(const Names &list, std::string_view what, const std::string &name) {
  requireKnown(what, name, list);
  return std::ranges::find(list, name) - list.begin();
}

Mismatches readKinds(const toml::node &node, size_t kinds) {
  Names known;
  for (size_t kind = 0; kind < kinds; ++kind)
    known.emplace_back(mismatchName(kind));
  Mismatches found;
  if (const toml::array *list = node.as_array(); list != nullptr && list->empty())
    return found;
  for (const std::string &name : textsOf(node))
    found.set(indexIn(known, "special kind", name));
  return found;
}

std::vector<Names> readBoxes(const toml::node &node) {
  const toml::array *list = node.as_array();
  if (list == nullptr)
    throw UserError("where is a list, and each of its items is what range may be");
  std::vector<Names> boxes;
  for (const toml::node &box : *list)
    boxes.push_back(textsOf(box));
  return boxes;
}

void readLimit(const std::string &key, const std::string &text, Rule &rule) {
  if (key == "max_ulp")
    rule.maxUlp = parseAmount(key, text);
  else if (key == "max_abs")
    rule.maxAbsolute = parseAmount(key, text);
  else if (key == "max_scaled")
    rule.maxScaled = parseAmount(key, text);
  else if (key == "atol")
    rule.atol = parseAmount(key, text);
  else if (key == "rtol")
    rule.rtol = parseAmount(key, text);
  else
    rule.maxSteps = parseCount(key, text, 0, UINT64_MAX);
  rule.text += fmt::format("{} = {}, ", key, text);
}

/// A text may list several names, but the name of a kernel's function may hold a space or a comma too.
Names namesIn(const toml::node &node) {
  const auto isOp = [](const std::string &word) {
    return namesOwnMeaning(word) || word.starts_with(complexPrefix) ||
           opNamed(split(withoutDialect(word), ".")[0]) != nullptr;
  };
  Names names;
  for (const std::string &text : textsOf(node)) {
    const Names parts = words(text, ", ");
    const bool isOneName = namesOwnMeaning(text) && (node.is_array() || !std::ranges::all_of(parts, isOp));
    std::ranges::copy(isOneName ? Names{text} : parts, std::back_inserter(names));
  }
  return names;
}

/// One of the keys that say which cells and inputs an entry is for.
void readScope(const std::string &key, const toml::node &node, BudgetEntry &entry) {
  ++entry.rule.specificity;
  if (key == "range" || key == "where") {
    if (entry.where)
      throw UserError("give range or where, not both");
    entry.where = key == "range" ? std::vector<Names>{textsOf(node)} : readBoxes(node);
    return;
  }
  const std::string text = joined(textsOf(node), ", ");
  if (key == "family")
    std::ranges::transform(words(text, ", "), std::back_inserter(entry.rule.families), parseRowFamily);
  else if (key == "region")
    entry.rule.region = static_cast<Region>(indexIn({regionNames.begin(), regionNames.end()}, "region", text));
  else
    entry.selectors[key] = namesIn(node);
  if (key == "op")
    std::ranges::transform(entry.selectors[key], entry.selectors[key].begin(), withoutDialect);
}

std::set<std::string> readOverrides(const toml::node &node) {
  const toml::array *list = node.as_array();
  if (list == nullptr || !std::ranges::all_of(*list, &toml::node::is_string))
    throw UserError("overrides is a list of the budgets that give way; delete it, and --loosen writes it");
  const Names names = textsOf(node);
  return {names.begin(), names.end()};
}

Sampling readSampling(const std::string &text) {
  const size_t space = text.find(' ');
  const std::string noun = space == std::string::npos ? "" : text.substr(space + 1, text.find(" in ") - space - 1);
  if (noun != Sampling::ofSamples && noun != Sampling::ofSearch)
    throw UserError(R"(sampled_with is "N {}" or "N {}", and then " in LO:HI" if there was a range)",
                    Sampling::ofSamples, Sampling::ofSearch);
  return {parseCount("the number in sampled_with", text.substr(0, space), 1, UINT64_MAX), text.substr(space + 1)};
}

std::string valueText(const toml::node &node) {
  const toml::array *list = node.as_array();
  if (list == nullptr)
    return textsOf(node).front();
  Names items;
  for (const toml::node &item : *list)
    items.push_back(valueText(item));
  return "[" + joined(items, ", ") + "]";
}

/// "lowering = expand, max_ulp = 4". The keys come sorted, so their order in the file does not count.
std::string termsOf(const toml::table &table) {
  Names terms;
  for (const auto &[key, node] : table)
    if (!contains(Names{"reason", "drafted", "overrides"}, std::string(key.str())))
      terms.push_back(fmt::format("{} = {}", key.str(), valueText(node)));
  return joined(terms, ", ");
}

void readKey(const std::string &key, const toml::node &node, BudgetEntry &entry) {
  if (key == "reason") {
    entry.reason = trimmed(joined(textsOf(node), ", "));
  } else if (key == "drafted") {
    if (!node.is_boolean())
      throw UserError("drafted is true or false");
    entry.rule.isDrafted = node.value_or(false);
  } else if (key == "overrides") {
    entry.rule.standsFor = readOverrides(node);
  } else if (key == "allow") {
    entry.rule.allowed = readKinds(node, specialKinds);
  } else if (key == "kind") {
    entry.rule.allowed = readKinds(node, mismatchKinds);
  } else if (key == "max_count" || key == "max_sampled") {
    (key == "max_count" ? entry.maxCount : entry.maxSampled) =
        parseCount(key, joined(textsOf(node), ", "), 0, UINT64_MAX);
    entry.rule.isCounted = true;
  } else if (key == "sampled_with") {
    entry.sampledWith = readSampling(joined(textsOf(node), ", "));
  } else if (key.starts_with("max_") || key == "atol" || key == "rtol") {
    readLimit(key, joined(textsOf(node), ", "), entry.rule);
  } else {
    readScope(key, node, entry);
  }
}

BudgetEntry readEntry(const Section &section, const toml::table &table, size_t index) {
  BudgetEntry entry{.place = placeOf(table), .section = section.name, .index = index};
  Names keys{"op", "type", "to", "rounding", "lowering", "device", "reason"};
  std::ranges::copy(section.keys, std::back_inserter(keys));
  for (const auto &pair : table) {
    const std::string key(pair.first.str());
    atPlaceOf(pair.second, [&] {
      requireKnown("key in [[" + section.name + "]]", key, keys);
      readKey(key, pair.second, entry);
    });
  }
  if (section.kind == Rule::Kind::Budget && entry.rule.text.empty())
    throw UserError("{}: a budget needs max_ulp, max_steps, max_abs, max_scaled, atol or rtol", entry.place);
  if (section.kind == Rule::Kind::KnownMismatch && (entry.rule.allowed.none() || !entry.where))
    throw UserError("{}: [[{}]] needs {}", entry.place, section.name, entry.where ? "a kind" : "range or where");
  if (table.contains("max_sampled") != table.contains("sampled_with"))
    throw UserError("{}: give both max_sampled and sampled_with, or neither", entry.place);
  if (section.needsReason && entry.reason.empty())
    throw UserError("{}: [[{}]] needs a reason", entry.place, section.name);
  entry.rule.kind = section.kind.value_or(Rule::Kind::Exemption);
  entry.rule.text += entry.place;
  if (entry.rule.isWrittenBudget())
    entry.rule.standsFor = {termsOf(table)};
  return entry;
}

/// A rule that could not be applied must not pass unseen.
void requireFits(const Rule &rule, bool hasWhere, const Cell &cell, const std::string &place) {
  if (cell.signature.isOfRows() && (hasWhere || rule.region))
    throw UserError("{}: {} is of rows, which have no range or region; choose them by family", place, cell.label());
  if (!cell.signature.isOfRows() && (rule.maxScaled || !rule.families.empty()))
    throw UserError("{}: {} is not of rows, so it has no scaled error or family", place, cell.label());
}

/// None if the types have no input in it, and several if a range wraps.
std::vector<Box> boxesOf(const Signature &signature, const Names &ranges) {
  if (ranges.size() > signature.arity())
    throw UserError("there are more ranges than operands");
  std::vector<Box> boxes(1);
  for (size_t i = 0; i < ranges.size(); ++i) {
    const std::optional<Range> range = parseRangeWithNaNs(*signature.operands[i], ranges[i]);
    if (!range)
      return {};
    std::vector<Box> longer;
    for (const Range &part : unwrapped(*signature.operands[i], *range))
      for (const Box &box : boxes)
        longer.emplace_back(box).push_back(part);
    boxes = longer;
  }
  return boxes;
}

} // namespace

bool BudgetEntry::matches(const CellName &cell) const {
  const auto admits = [&](const char *key, const std::string &name) {
    return !selectors.contains(key) || contains(selectors.at(key), name);
  };
  const std::string rounding = cell.rounding.empty() ? defaultRoundingName : cell.rounding;
  // A derivative is another function, so a rule for `gelu` is none for `gelu.d0`.
  const std::string function = CellName{.op = cell.op, .derivative = cell.derivative}.opLabel();
  const bool isComplex = cell.op.starts_with(complexPrefix) || cell.part() != Part::Whole;
  const bool hasType =
      admits("type", cell.type) || (isComplex && admits("type", complexTypeName(findFormat(cell.type))));
  return (admits("op", function) || admits("op", cell.opLabel())) && hasType && admits("to", cell.to) &&
         admits("rounding", rounding) && admits("lowering", cell.lowering) && admits("device", cell.device);
}

bool BudgetEntry::namesInFull(const CellName &cell) const {
  const bool namesResult = cell.to.empty() || selectors.contains("to");
  return matches(cell) && namesResult && selectors.contains("op") && selectors.contains("type") &&
         selectors.contains("lowering");
}

bool BudgetEntry::namesAlone(const CellName &cell) const {
  if (!namesInFull(cell) || selectors.at("op")[0] != cell.opLabel())
    return false;
  const Op *op = opNamed(cell.op);
  if (op != nullptr && op->takesRoundingMode && cell.rounding.empty() && !selectors.contains("rounding"))
    return false;
  return std::ranges::all_of(selectors, [](const auto &selector) { return selector.second.size() == 1; });
}

bool BudgetEntry::excusesFailureUnder(const std::vector<Rule> &rules) const {
  return std::ranges::all_of(rules, [&](const Rule &other) {
    const bool isBound = other.kind == Rule::Kind::Budget || other.kind == Rule::Kind::Contract;
    return !isBound || rule.mayOverride(other);
  });
}

Rule BudgetEntry::ruleFor(const Cell &cell) const {
  requireFits(rule, where.has_value(), cell, place);
  Rule typed = rule;
  typed.conventions.zerosAlike = cell.code.hasFastmath("nsz");
  if (!where)
    return typed;
  typed.where.clear();
  try {
    for (const Names &ranges : *where)
      std::ranges::copy(boxesOf(cell.signature, ranges), std::back_inserter(typed.where));
  } catch (const UserError &error) {
    throw UserError("{}: {} (for {})", place, error.what(), cell.label());
  }
  return typed;
}

std::string FlagBudget::flags() const {
  std::vector<std::string> parts;
  for (const auto &[flag, limit] :
       {std::pair{"max-ulp", maxUlp}, {"max-scaled", maxScaled}, {"atol", atol}, {"rtol", rtol}})
    if (limit)
      parts.push_back(fmt::format("--{} {}", flag, *limit));
  for (size_t kind = 0; kind < specialKinds; ++kind)
    if (allowed[kind])
      parts.push_back(fmt::format("--allow {}", specialNames[kind]));
  return joined(parts, " ");
}

Rule FlagBudget::ruleFor(const Cell &cell) const {
  requireFits({.maxScaled = maxScaled}, false, cell, flags());
  return {.text = flags(),
          .isOfFlags = true,
          .maxUlp = maxUlp,
          .maxScaled = maxScaled,
          .atol = atol,
          .rtol = rtol,
          .allowed = allowed,
          .conventions = {.zerosAlike = cell.code.hasFastmath("nsz")}};
}

Budgets Budgets::parse(const std::string &path, std::string_view text) {
  Budgets budgets;
  const toml::table file = parseSettings(path, text);
  for (const auto &pair : file) {
    const toml::node &node = pair.second;
    const Section section = atPlaceOf(node, [&] { return findNamed(sections(), "key", pair.first.str()); });
    if (!node.is_array_of_tables())
      throw UserError("{}: write [[{}]], with double brackets", placeOf(node), section.name);
    std::vector<BudgetEntry> &entries = section.kind ? budgets.limits : budgets.knownFailures;
    size_t index = 0;
    for (const toml::node &table : *node.as_array())
      entries.push_back(readEntry(section, *table.as_table(), index++));
  }
  return budgets;
}

std::vector<const BudgetEntry *> Budgets::entriesFor(const Cell &cell) const {
  std::vector<const BudgetEntry *> entries;
  for (const BudgetEntry &entry : limits)
    if (entry.matches(cell.name()))
      entries.push_back(&entry);
  return entries;
}

std::vector<Rule> Budgets::rulesFor(const Cell &cell) const {
  std::vector<Rule> rules;
  for (const BudgetEntry *entry : entriesFor(cell))
    rules.push_back(entry->ruleFor(cell));
  return rules;
}

void Budgets::requireMatches(const std::vector<CellName> &cells) const {
  for (const auto *entries : {&limits, &knownFailures}) {
    for (const BudgetEntry &entry : *entries) {
      const auto require = [&](const BudgetEntry &part, const std::string &what) {
        if (std::ranges::none_of(cells, [&](const CellName &cell) { return part.matches(cell); }))
          throw UserError(
              "{}: {} matches no selected cell; correct it, or give --ignore-unmatched to gate a part of the file",
              entry.place, what);
      };
      require(entry, "this rule");
      // A misspelt name must not hide in a list.
      for (const auto &[key, names] : entry.selectors)
        for (const std::string &name : names)
          require({.selectors = {{key, {name}}}}, fmt::format("the {} '{}'", key, name));
    }
  }
}

} // namespace ulpscope
