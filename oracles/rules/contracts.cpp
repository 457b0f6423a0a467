#include "oracles/rules/contracts.h"

#include "core/error.h"
#include "core/text.h"
#include "embedded/cudaContract.h"
#include "embedded/openclContract.h"
#include "embedded/vulkanContract.h"
#include <utility>

namespace ulpscope {
namespace {

using enum ContractRow::Measure;

std::vector<const ContractRow *> rowsFor(const Contract &contract, const Cell &cell) {
  std::vector<const ContractRow *> plain;
  std::vector<const ContractRow *> flagged;
  for (const ContractRow &row : contract.rows) {
    if (cell.meaning.derivative || (row.op != cell.meaning.op && row.op != cell.opLabel()) ||
        row.type->name != cell.type())
      continue;
    if (row.flag.empty())
      plain.push_back(&row);
    else if (cell.code.hasFastmath(row.flag))
      flagged.push_back(&row);
  }
  return flagged.empty() ? plain : flagged;
}

Rule ruleOf(const Contract &contract, const ContractRow &row) {
  Rule rule{.kind = Rule::Kind::Contract, .text = fmt::format("{} {} {}", contract.name, row.name, row.text)};
  if (row.isOutside)
    rule.except = row.boxes;
  else
    rule.where = row.boxes;
  rule.slope = row.slope;
  rule.inherited = row.inherited;
  rule.isFaithful = row.measure == Faithful;
  if (row.measure == Ulp)
    rule.maxUlp = row.limit;
  if (row.measure == Steps || row.measure == Prescribed)
    rule.maxSteps = static_cast<uint64_t>(row.limit);
  if (row.measure == Absolute)
    rule.maxAbsolute = row.limit;
  if (row.measure == AbsoluteBelow)
    rule.maxAbsolute = std::nextafter(row.limit, 0);

  const int extraBits = row.type->precision - findFormat("f32").precision;
  if (row.measure == Ulp && contract.holdsDoubleToSingle && extraBits > 0) {
    rule.maxUlp = std::ldexp(row.limit, extraBits);
    rule.slope = std::ldexp(row.slope, extraBits);
    rule.text += ", in ulps of f32";
  }
  return rule;
}

/// The inputs in which some operand is one.
std::vector<Box> signallingNaNsOf(const Signature &signature) {
  std::vector<Box> boxes;
  Box anyEarlier;
  for (const Format *format : signature.operands) {
    if (!format->isFloat() || !format->hasInfinity())
      break;
    const Bits first = format->overflow() + 1;
    const Bits last = format->quietNaN() - 1;
    const Bits sign = format->signBit();
    for (const Range &range : {Range{first, last}, Range{last | sign, first | sign}})
      boxes.emplace_back(anyEarlier).push_back(range);
    anyEarlier.push_back(wholeRange(*format));
  }
  return boxes;
}

bool mayFlush(const Contract &contract, const Cell &cell, const Outcome &outcome, const Format &type) {
  const bool deviceLacks = outcome.lacksSubnormals && type.name == narrowestFloatOf(cell.signature);
  return contract.alwaysMayFlush || ((cell.code.ftz || deviceLacks) && contains(contract.flushableTypes, type.name));
}

Conventions conventionsFor(const Contract &contract, const Cell &cell, const Outcome &outcome) {
  const Signature &signature = cell.signature;
  Conventions conventions = contract.conventions;
  for (size_t i = 0; i < signature.arity(); ++i)
    conventions.mayFlushOperand[i] = mayFlush(contract, cell, outcome, *signature.operands[i]);
  conventions.mayFlushResult = mayFlush(contract, cell, outcome, *signature.result);
  conventions.mayRoundTowardZero =
      signature.result->name == "f16" && contains(contract.truncatedInHalf, cell.meaning.op);
  conventions.zerosAlike |= cell.code.hasFastmath("nsz");
  return conventions;
}

std::vector<Contract> makeContracts() {
  using enum Conventions::Overflow;
  const std::vector<std::string> standardTypes{"f16", "f32", "f64", "i8", "i16", "i32", "i64"};
  return {
      {.name = "opencl",
       .rows = parseContractTable("opencl", embedded::openclContract),
       .conventions = {.smallerGap = true, .overflow = IsNextPowerOfTwo},
       .flushableTypes = {"f16", "f32", "f64"},
       .truncatedInHalf = {"addf", "subf", "mulf", "divf", "fma"},
       // The table bounds fmod, and has no row for OpFRem.
       .unbounded = {{"remf", "spirv"}, {"remf", "spirv-opencl"}},
       .omitsSignallingNaNs = true,
       .resultTypes = standardTypes},
      {.name = "vulkan",
       .rows = parseContractTable("vulkan", embedded::vulkanContract),
       .conventions = {.smallerGap = true, .overflow = WhereBoundReaches, .finiteOnly = true, .zerosAlike = true},
       .alwaysMayFlush = true,
       .resultTypes = standardTypes,
       .holdsDoubleToSingle = true},
      {.name = "cuda",
       .rows = parseContractTable("cuda", embedded::cudaContract),
       .flushableTypes = {"f32"},
       .resultTypes = standardTypes,
       .needsHardware = true},
      {.name = "correctly-rounded"},
  };
}

} // namespace

std::vector<Rule> Contract::rulesFor(const Cell &cell, const Outcome &outcome) const {
  if ((needsHardware && !outcome.modelled.empty()) || (cell.signature.isOfRows() && !rows.empty()))
    return {};
  std::vector<Rule> rules;
  if (rows.empty())
    rules.push_back({.kind = Rule::Kind::Contract, .text = name, .maxSteps = 0});
  if (!rows.empty() && !contains(resultTypes, cell.signature.result->name) && cell.meaning.to != nullptr)
    return {};
  if (contains(unbounded, std::pair(cell.meaning.op, cell.code.lowering)))
    return {};
  std::vector<Box> unspecified = omitsSignallingNaNs ? signallingNaNsOf(cell.signature) : std::vector<Box>();
  for (const ContractRow *row : rowsFor(*this, cell)) {
    if (row->measure == Unspecified)
      std::ranges::copy(row->boxes, std::back_inserter(unspecified));
    else
      rules.push_back(ruleOf(*this, *row));
  }
  // A rounding mode that is asked for leaves no choice.
  for (Rule &rule : rules)
    if (cell.meaning.rounding && std::exchange(rule.isFaithful, false))
      rule.maxSteps = 0;
  for (Rule &rule : rules) {
    std::ranges::copy(unspecified, std::back_inserter(rule.unspecified));
    rule.conventions = conventionsFor(*this, cell, outcome);
    if (rule.conventions.mayRoundTowardZero)
      rule.text += ", or rounded towards zero";
  }
  return rules;
}

std::string_view narrowestFloatOf(const Signature &signature) {
  const Format *narrowest = signature.result;
  for (const Format *operand : signature.operands)
    if (operand->isFloat() && (!narrowest->isFloat() || operand->width < narrowest->width))
      narrowest = operand;
  return narrowest->name;
}

const Contract &findContract(std::string_view name) {
  static const std::vector<Contract> contracts = makeContracts();
  return findNamed(contracts, "contract", name);
}

} // namespace ulpscope
