#include "reports/files/cell_json.h"

#include "core/cell_options.h"
#include "core/error.h"
#include "core/text.h"
#include "oracles/ops/signs.h"

#include <regex>

namespace ulpscope {
namespace {

using enum CellOption::Form;

Json valueJson(CellOption::Form form, const CellOption::Texts &texts) {
  const bool isOneExtent = form == Shape && !mentions(texts[0], "x");
  if (form == Count || form == Switch || isOneExtent)
    return Json::parse(texts[0]);
  if (form == Array)
    return texts;
  if (form != Pairs)
    return texts[0];
  Json pairs;
  for (const std::string &text : texts) {
    const size_t equals = text.find('=');
    pairs[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return pairs;
}

CellOption::Texts textsFromJson(const Json &value) {
  if (value.is_array())
    return value;
  if (!value.is_object())
    return {value.is_string() ? value.get<std::string>() : value.dump()};
  CellOption::Texts texts;
  for (const auto &[key, item] : value.items())
    texts.push_back(key + "=" + item.get<std::string>());
  return texts;
}

} // namespace

Json optionsJson(const Cell &cell) {
  // The text is a cell's key in the store, so the order must not change.
  Json json = Json::object();
  for (const CellOption::Form form : {Count, Shape, List, Switch, Pairs, Text, Array})
    for (const CellOption &option : allCellOptions())
      if (option.form == form && (option.isAlwaysKept || !option.given(cell).empty()))
        json[option.jsonKey] = valueJson(form, option.get(cell));
  return json;
}

Cell cellWith(const CellName &name, const Json &options) {
  Cell cell{{name.op, name.result}, {{&findFormat(name.type)}}, {.lowering = name.lowering}, {name.device}};
  for (const CellOption &option : allCellOptions())
    if (option.isAlwaysKept || options.contains(option.jsonKey))
      option.set(cell, textsFromJson(options.at(option.jsonKey)));
  cell.takeKernelAsCode();
  return cell;
}

Json cellNamesJson(const CellName &cell) {
  Json json{{"op", cell.op}};
  if (!cell.result.empty())
    json["result"] = cell.result;
  json["type"] = cell.type;
  if (!cell.to.empty())
    json.update({{"to", cell.to}, {"result_type", cell.to}});
  if (!cell.rounding.empty())
    json["rounding"] = cell.rounding;
  if (cell.derivative)
    json["derivative"] = *cell.derivative;
  json.update({{"lowering", cell.lowering}, {"device", cell.device}});
  return json;
}

CellName cellNamesFromJson(const Json &json) {
  return {.op = json.at("op"),
          .result = json.value("result", ""),
          .type = json.at("type"),
          .lowering = json.at("lowering"),
          .device = json.at("device"),
          .to = json.value("to", ""),
          .rounding = json.value("rounding", ""),
          .derivative = json.contains("derivative") ? std::optional(json["derivative"].get<size_t>()) : std::nullopt};
}

Json cellJson(const Cell &cell, const Outcome &outcome) {
  Json json = cellNamesJson(cell.name());
  json.update({{"status", statusName(outcome.status)},
               {"reason", nullIfEmpty(outcome.reason)},
               {"modelled", outcome.modelled},
               {"calls", outcome.calls}});
  if (outcome.lacksSubnormals)
    json["lacks_subnormals"] = true;
  if (!outcome.addedPasses.empty())
    json["added_passes"] = outcome.addedPasses;
  if (!cell.code.libraries.empty() || !outcome.libraryCalls.empty())
    json["library_calls"] = outcome.libraryCalls;
  if (!outcome.usedLibraries.empty())
    json["used_libraries"] = outcome.usedLibraries;
  json["options"] = optionsJson(cell);
  return json;
}

Json signatureJson(const Signature &signature) {
  const std::vector<std::string> labels = signature.labels();
  return {{"operand_types", std::span(labels).first(labels.size() - 1)}, {"result_type", labels.back()}};
}

void setSignature(Cell &cell, std::vector<std::string> types) {
  static const std::regex ofRow(R"((row|weights)<(\w{1,20})>)");
  std::vector<RowRole> roles;
  for (std::string &type : types) {
    std::smatch parts;
    roles.push_back(RowRole::Scalar);
    if (!std::regex_match(type, parts, ofRow))
      continue;
    roles.back() = parts[1] == "row" ? RowRole::Row : RowRole::Weights;
    type = parts[2].str();
  }
  if (types.size() < 2 || types.size() > maxOperands + 1)
    throw UserError("a cell has {} types", types.size());
  const auto formatOf = [](const std::string &type) { return &findLabelled(partTypeOf(type).value_or(type)); };
  Signature signature{.result = formatOf(types.back()), .givesComplex = partTypeOf(types.back()).has_value()};
  for (const std::string &type : std::span(types).first(types.size() - 1))
    signature.addOperand(*formatOf(type), partTypeOf(type).has_value());
  if (contains(roles, RowRole::Row)) {
    signature.roles.assign(roles.begin(), roles.end() - 1);
    signature.givesRow = roles.back() == RowRole::Row;
  }
  if (signature.arity() > maxOperands)
    throw UserError("a cell has {} parts of operands", signature.arity());
  if (signature.operands[0]->name != cell.type())
    throw UserError("a cell of the type {} has a first operand of the type {}", cell.type(), types[0]);
  cell.signature = withSigns(cell.meaning.op, signature);
}

Cell cellFromJson(const Json &json) {
  Cell cell = cellWith(cellNamesFromJson(json), json.at("options"));
  std::vector<std::string> types = json.at("operand_types");
  types.push_back(json.at("result_type"));
  setSignature(cell, types);
  return cell;
}

Outcome outcomeFromJson(const Json &json) {
  using Names = std::vector<std::string>;
  return {.status = parseStatus(json.at("status").get<std::string>()),
          .reason = textAt(json, "reason"),
          .modelled = json.at("modelled"),
          .calls = json.at("calls"),
          .lacksSubnormals = json.value("lacks_subnormals", false),
          .addedPasses = json.value("added_passes", Names()),
          .libraryCalls = json.value("library_calls", Names()),
          .usedLibraries = json.value("used_libraries", Names())};
}

} // namespace ulpscope
