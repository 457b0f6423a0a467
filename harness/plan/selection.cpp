#include "harness/plan/selection.h"

#include "core/rounding.h"
#include "core/text.h"
#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "harness/plan/complex_cells.h"
#include "harness/plan/conversions.h"
#include "harness/plan/kernel_cell.h"
#include "harness/plan/outside_code.h"
#include "harness/plan/row_cells.h"
#include "harness/plan/spec_cell.h"
#include "harness/plan/symbols.h"
#include "oracles/ops/complex_ops.h"

#include <regex>
#include <set>

namespace ulpscope {
namespace {

using Names = std::vector<std::string>;
using Outcomes = std::vector<std::pair<Cell, Outcome>>;

struct OpGroup {
  std::string_view name;
  bool (*holds)(const Op &op);
};

constexpr auto opGroups = std::to_array<OpGroup>({
    {Selection::all, [](const Op &op) { return op.isMath(); }},
    {"unary", [](const Op &op) { return op.isMath() && op.arity == 1 && op.shape != Op::Shape::Integer; }},
    {"classification", [](const Op &op) { return op.shape == Op::Shape::Classification; }},
    {"arith", [](const Op &op) { return op.isArith(); }},
    {"complex", [](const Op &op) { return op.isComplex() && !op.isNamedFunction(); }},
});

struct Target {
  std::string lowering;
  std::string device;
};

Names givenOr(const Names &given, const Names &otherwise) { return given.empty() ? otherwise : given; }

bool isInGroupAmong(const Op &op, const Names &names) {
  return std::ranges::any_of(opGroups,
                             [&](const OpGroup &group) { return contains(names, group.name) && group.holds(op); });
}

bool hasOperandsFor(const Op &op, const Selection &selection) {
  const auto &constants = selection.common.code.constants;
  const bool hasConstants = constants.empty() || constants.rbegin()->first < op.wholeArity();
  return selection.ranges.size() <= op.arity && hasConstants && constants.size() < op.wholeArity();
}

/// Whether an integer operand would be given a value that is none.
bool getsFraction(const Op &op, const Selection &selection) {
  const bool endsInInteger = op.shape == Op::Shape::FloatAndInteger || op.shape == Op::Shape::ComplexAndInteger;
  const auto isRefused = [&](const std::string &value, bool isLast) {
    return (op.takesIntegers() || (endsInInteger && isLast)) &&
           value.find_first_not_of("+-0123456789:") != std::string::npos;
  };
  for (size_t place = 0; place < selection.ranges.size(); ++place)
    if (isRefused(selection.ranges[place], place + 1 == op.arity))
      return true;
  return std::ranges::any_of(selection.common.code.constants, [&](const auto &constant) {
    return isRefused(constant.second, constant.first + 1 == op.wholeArity());
  });
}

std::vector<const Op *> selectOps(const Selection &selection, const Defaults &defaults) {
  const Names names = givenOr(selection.ops, selection.complexTypes.empty() ? defaults.ops : Names{"complex"});
  for (const std::string &name : names)
    if (namesOwnMeaning(name))
      throw UserError("the op {} names a function of your own, so it needs --kernel or --spec", name);
  std::vector<const Op *> ops;
  for (const std::string &name : opNames()) {
    const Op &op = findOp(name);
    const bool isNamed = contains(names, op.name);
    if (isNamed && !hasOperandsFor(op, selection))
      throw UserError(
          "{} has {}: --range is given once for each{}, and --constant counts them from 0 and must leave one free",
          op.name, counted(op.wholeArity(), "operand"), op.isComplex() ? " part of them" : "");
    const bool suits =
        hasOperandsFor(op, selection) && !getsFraction(op, selection) && usesConversionFlags(op, selection);
    if (isNamed || (suits && isInGroupAmong(op, names)))
      ops.push_back(&op);
  }
  return ops;
}

/// Empty for those that are measured unasked.
Names loweringsAskedFor(const Selection &selection, const Defaults &defaults, const std::vector<Cell> &subjects) {
  const std::string &custom = std::ranges::find_if(allLowerings(), &Lowering::takesPipeline)->name;
  const bool hasPipeline = !selection.common.code.pipeline.empty();
  Names names = selection.lowerings;
  const std::string &external = externalLowering().name;
  const bool hasOutsideCode = selection.common.code.isOutside();
  if (selection.lowerings.empty() && hasOutsideCode)
    names.push_back(external);
  if (selection.lowerings.empty() && hasPipeline)
    names.push_back(custom);
  if (contains(names, external) != hasOutsideCode && !(hasOutsideCode && contains(names, Selection::all)))
    throw UserError("the lowering {} and one of --symbol, --command and --results need each other", external);
  const bool wantsPlainest = selection.common.namesKernel() || defaults.lowerings == Names{plainestLowering().name};
  if (names.empty() && wantsPlainest && !selection.common.code.expandsComplex &&
      std::ranges::any_of(subjects, hasComplexOps))
    names = {plainestForComplex().name};
  if (names.empty() && selection.common.namesKernel())
    names = {loweringForKernel(subjects).name};
  if (names.empty())
    names = defaults.lowerings;
  const bool lacksPipeline = contains(names, custom) && !hasPipeline;
  const bool lacksCustom = hasPipeline && !contains(names, custom) && !contains(names, Selection::all);
  if (lacksPipeline || lacksCustom)
    throw UserError("the lowering {} and --pipeline need each other", custom);
  return names;
}

bool isImplied(const Lowering &lowering, const Names &lowerings, const Names &devices, const Selection &selection) {
  if ((lowering.takesPipeline && selection.common.code.pipeline.empty()) ||
      (lowering.backend->isExternal && !selection.common.code.isOutside()))
    return false;
  if (lowering.isOnRequest())
    return contains(selection.lowerings, Selection::all);
  if (!lowerings.empty())
    return contains(lowerings, Selection::all);
  return lowering.byDefault ||
         std::ranges::any_of(devices, [&](const std::string &name) { return lowering.runsOn(name); });
}

Names devicesFor(const Lowering &lowering, const Names &devices) {
  Names chosen = contains(devices, Selection::all) ? lowering.devices() : Names();
  for (const std::string &device : devices)
    if (lowering.runsOn(device) && !contains(chosen, device))
      chosen.push_back(device);
  return chosen;
}

void requireUsed(const std::string &device, const std::vector<Target> &targets) {
  if (device == Selection::all || std::ranges::count(targets, device, &Target::device) != 0)
    return;
  Names known = deviceNames();
  known.insert(known.begin(), Selection::all);
  if (!mentions(device, ":"))
    requireKnown("device", device, known);
  if (device.starts_with(namedOutside))
    throw UserError("--name is for outside code: give --symbol, --command or --results");
  throw UserError("no selected lowering runs on {}; see `ulpscope list lowerings`", device);
}

std::vector<Target> selectTargets(const Selection &selection, const Defaults &defaults,
                                  const std::vector<Cell> &subjects) {
  const Names lowerings = loweringsAskedFor(selection, defaults, subjects);
  const Names devices = givenOr(selection.devices, defaults.devices);
  std::vector<Target> targets;
  for (const Lowering &lowering : allLowerings()) {
    const bool isNamed = contains(lowerings, lowering.name);
    if (!isNamed && !isImplied(lowering, lowerings, devices, selection))
      continue;
    Names chosen = devicesFor(lowering, devices);
    if (selection.devices.empty())
      std::erase_if(chosen, [&](const std::string &name) { return findDevice(name, lowering.backend).isOnRequest; });
    if (chosen.empty() && (isNamed || devices.empty() || (selection.devices.empty() && lowering.isOnRequest())))
      chosen = {lowering.devices().at(0)};
    for (const std::string &device : chosen)
      targets.push_back({lowering.name, device});
  }
  for (const std::string &device : devices)
    requireUsed(device, targets);
  Names used;
  for (const Target &target : targets)
    if (!contains(used, target.device))
      used.push_back(target.device);
  requireKnownCpu(selection.common.device.cpu, used);
  return targets;
}

/// False for a type that came in with `all`, and has no value for a constant. Throws for any other bad constant.
bool holdsConstants(const Cell &cell, const Selection &selection) {
  try {
    for (const auto &[place, value] : constantsByPlace(cell.signature, cell.code.constants))
      parseValue(*cell.signature.operands[place], value);
  } catch (const Inexpressible &) {
    if (contains(selection.types, cell.type()))
      throw;
    return false;
  }
  return true;
}

/// Cells with no lowering yet.
std::vector<Cell> subjectsOf(const Op &op, const Names &types, const Selection &selection) {
  std::vector<const Format *> formats;
  for (const Format &type : allFormats())
    if (op.takes(type) && (contains(types, type.name) || contains(types, Selection::all)))
      formats.push_back(&type);
  if (op.isConversion())
    return conversionsOf(op, formats, selection);
  const Cell &common = selection.common;
  std::vector<Cell> subjects;
  for (const std::string &result : givenOr(op.results, {""}))
    for (const Format *type : formats)
      subjects.push_back(
          {{.op = op.name, .result = result, .derivative = common.meaning.derivative, .rows = common.meaning.rows},
           op.signature(*type),
           common.code,
           common.device});
  return subjects;
}

std::vector<Cell> selectSubjects(const Selection &selection, const Defaults &defaults) {
  const Meaning &meaning = selection.common.meaning;
  if (!selection.common.namesKernel() && !meaning.kernel.function.empty())
    throw UserError("--func needs --kernel; a spec names its function as FILE.mlir:FUNC");
  if (!meaning.spec.text.empty())
    return specCells(selection, givenOr(selection.types, defaults.types));
  if (selection.common.namesKernel())
    return kernelCells(selection);
  if (meaning.reading)
    throw UserError("--reference needs --kernel");
  std::vector<Cell> subjects;
  for (const Op *op : selectOps(selection, defaults)) {
    const Names types = givenOr(selection.types, op->isArith() ? defaults.arithTypes : defaults.types);
    const std::vector<Cell> own = subjectsOf(*op, types, selection);
    if (own.empty() && contains(selection.ops, op->name) && op->isConversion())
      throw UserError("{} has no conversion from {} to {}", op->name, joined(types, ","),
                      selection.to.empty() ? "any type" : joined(selection.to, ","));
    if (own.empty() && contains(selection.ops, op->name) && op->isComplex())
      throw UserError("{} takes parts of f16, bf16, f32 or f64, not {}", op->name, joined(types, ","));
    if (own.empty() && contains(selection.ops, op->name) && op->isOfRow())
      throw UserError("{} takes rows of f16, bf16, f32 or f64, not of {}", op->name, joined(types, ","));
    if (own.empty() && contains(selection.ops, op->name))
      throw UserError("{} takes {} types, not {}", op->name, op->takesIntegers() ? "integer" : "float",
                      joined(types, ","));
    std::ranges::copy_if(own, std::back_inserter(subjects),
                         [&](const Cell &cell) { return holdsConstants(cell, selection); });
  }
  return subjects;
}

/// Whether it has passes for the dialect of the cell's op.
bool mayLower(const Lowering &lowering, const Cell &cell) {
  if (lowering.isOnlyForComplex())
    return hasComplexOps(cell);
  const Op *op = opNamed(cell.meaning.op);
  if (op == nullptr || cell.code.isKernel() || lowering.steps.empty())
    return true;
  if (op->isComplex())
    return lowering.complexPasses != nullptr || cell.code.expandsComplex;
  return !op->isArith() || lowering.arithPasses != nullptr;
}

/// Most lowerings have nothing for arith or complex, and say so only when they are named.
bool concerns(const Cell &cell, const Selection &selection, const Defaults &defaults) {
  const Lowering &lowering = findLowering(cell.code.lowering);
  const Op *op = opNamed(cell.meaning.op);
  const bool namesTargets =
      !selection.lowerings.empty() || !selection.devices.empty() || selection.common.code.isOutside();
  if (op != nullptr && op->isArith() && defaults.keepsArithNative && !namesTargets && !deviceOf(cell).isNative)
    return false;
  return mayLower(lowering, cell) || contains(selection.lowerings, lowering.name);
}

/// MLIR has code only for its own ops.
void requireCode(const Cell &cell) {
  const Meaning &meaning = cell.meaning;
  if (!cell.code.is<Code::BareOp>() || hasLowering(meaning))
    return;
  const std::string what = !meaning.spec.text.empty() ? "a spec"
                           : meaning.derivative       ? "a derivative"
                                                      : "the named function " + meaning.op;
  throw UserError("{} has no lowering: give the code to judge with --kernel, --symbol, --command or --results", what);
}

/// Cells that share their inputs stand together.
std::vector<Cell> cellsOfParts(const Selection &selection, const Defaults &defaults) {
  std::vector<Cell> cells;
  std::vector<std::string> labels;
  std::set<CellName> names;
  for (const Selection &part : selection.parts) {
    for (const Cell &cell : selectCells(part, defaults)) {
      if (!names.insert(cell.name()).second)
        throw UserError("--cells selects {} twice", cell.label());
      labels.push_back(cell.whole().opLabel());
      cells.push_back(cell);
    }
  }
  const auto order = [&](const Cell &cell) {
    return std::pair(std::ranges::find(labels, cell.whole().opLabel()), cell.signature);
  };
  std::ranges::stable_sort(cells, {}, order);
  requireOneUseOfEachSymbol(cells);
  return cells;
}

bool hasRun(const Outcome &outcome) { return outcome.measured() || outcome.status == Status::Failed; }

/// `field` is a cell's lowering or its device.
void requireAvailable(const std::string &name, std::string CellName::*field, const Outcomes &outcomes) {
  std::string reason;
  for (const auto &[cell, outcome] : outcomes) {
    if (cell.name().*field != name)
      continue;
    if (hasRun(outcome))
      return;
    if (outcome.status == Status::Unavailable)
      reason = outcome.reason;
  }
  if (!reason.empty())
    throw UserError("{} is unavailable: {}", name, reason);
}

} // namespace

void requireKnownNames(const Selection &selection) {
  Names ops = opNames();
  std::ranges::copy(namesOf(opGroups), std::back_inserter(ops));
  static const std::regex ofDerivative(R"((\w{1,99})\.d(\d))");
  for (const std::string &name : selection.ops)
    if (std::smatch parts; std::regex_match(name, parts, ofDerivative))
      throw UserError("for {}, give --op {} --derivative {}", name, parts.str(1), parts.str(2));
    else if (mentions(name, ".") && !namesOwnMeaning(name))
      findOp(name);
    else if (!namesOwnMeaning(name) && !contains(ops, name))
      throw unknownName("op", name, ops, adviceOnOps);
  requireKnownConversions(selection);
  for (const std::string &name : selection.types)
    if (name != Selection::all)
      findFormat(name);
  for (const std::string &name : selection.lowerings)
    if (name != Selection::all)
      findLowering(name);
}

bool hasLowering(const Meaning &meaning) {
  return meaning.hasRow() && !meaning.derivative && !findOp(meaning.op).isNamedFunction();
}

Defaults oneTypeDefaults(const std::vector<std::string> &lowerings) {
  const Names types{"f32", "i32"};
  return {.types = types, .arithTypes = types, .lowerings = lowerings};
}

std::vector<Cell> selectCells(const Selection &selection, const Defaults &defaults) {
  if (!selection.parts.empty())
    return cellsOfParts(selection, defaults);
  requireKnownNames(selection);
  std::vector<Cell> subjects = fittingRowFlags(selectSubjects(selection, defaults), selection);
  subjects = inModesOfOutsideCode(fittingComplexFlags(subjects, selection), selection);
  const std::vector<Target> targets = selectTargets(selection, defaults, subjects);
  std::vector<Cell> cells;
  requireConversionFlagsUsed(subjects, selection);
  requireUsableOutsideCode(selection.common.code, subjects);
  if (selection.common.code.is<Code::Symbol>())
    assignSymbols(selection.symbols, subjects);
  for (const Cell &subject : subjects) {
    if (subject.meaning.derivative)
      requireDerivative(subject);
    for (const Target &target : targets) {
      Cell cell = subject;
      cell.code = codeUnder(findLowering(target.lowering), subject.code);
      cell.takeKernelAsCode();
      cell.device.name = target.device;
      if (!hasComplexOps(cell)) {
        cell.code.expandsComplex = false;
        cell.code.complexRange.clear();
      }
      if (defaults.runsCode)
        requireCode(cell);
      requireModeCanHold(cell);
      if (concerns(cell, selection, defaults))
        cells.push_back(cell);
    }
  }
  if (cells.empty())
    throw UserError("no op fits the selected types, ranges and constants");
  return withComplexEntries(cells, selection);
}

void requireAvailable(const Selection &selection, const Outcomes &outcomes) {
  for (const std::string &device : selection.devices)
    requireAvailable(device, &CellName::device, outcomes);
  for (const std::string &lowering : selection.lowerings)
    requireAvailable(lowering, &CellName::lowering, outcomes);
  if (std::ranges::any_of(outcomes, [](const auto &entry) { return hasRun(entry.second); }))
    return;
  for (const auto &[cell, outcome] : outcomes)
    if (outcome.status == Status::Unavailable)
      throw UserError("nothing was measured: {} is unavailable: {}", cell.label(), outcome.reason);
}

bool admits(const Selection &selection, const CellName &cell) {
  const auto has = [](const Names &names, const std::string &name) {
    return names.empty() || contains(names, name) || contains(names, Selection::all);
  };
  const Op *op = opNamed(cell.op);
  const bool hasOp = has(selection.ops, cell.op) || (op != nullptr && isInGroupAmong(*op, selection.ops));
  const bool isComplex = cell.op.starts_with(complexPrefix) || cell.part() != Part::Whole;
  const bool hasType = has(selection.types, cell.type) && (isComplex || !contains(selection.complexTypes, cell.type));
  const bool hasEntry =
      selection.entries.empty() || cell.part() == Part::Whole || contains(selection.entries, cell.part());
  return hasOp && hasType && hasEntry && has(selection.lowerings, cell.lowering) &&
         has(selection.devices, cell.device) && has(selection.to, cell.to) &&
         has(selection.roundings, cell.rounding.empty() ? defaultRoundingName : cell.rounding);
}

} // namespace ulpscope
