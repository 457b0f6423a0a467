#include "harness/fuzz/findings.h"

#include "core/text.h"
#include "harness/inspect/workbench.h"
#include "oracles/reference/norm.h"
#include "reports/views/summary.h"

namespace ulpscope {
namespace {

std::string describe(const FaultGroup &group) {
  const auto &[cell, fault, types] = group;
  std::string text = firstLine(fault.reason);
  if (fault.hasWant())
    text = witnessText(cell.signature, {fault.input(), fault.got, fault.want, fault.other});
  else if (fault.hasResult())
    text = unjudgedText(cell.signature, {.input = fault.input(), .got = fault.got, .other = fault.other}) + "; " +
           poisonText;
  if ((fault.kind == Fault::Kind::Wrong || fault.kind == Fault::Kind::Ulp) && !fault.cause.empty())
    text += "; " + fault.cause;
  std::vector<std::string> others;
  others.reserve(fault.others.size());
  for (const Input &input : fault.others)
    others.push_back(decimalText(*cell.signature.operands[0], input[0]));
  if (!others.empty() && cell.signature.arity() == 1)
    text += "; also at " + joined(others, ", ");
  if (!fault.shape.empty())
    text += fmt::format("; vector<{}>", vectorShapeText(fault.shape));
  if (!fault.shape.empty() && fault.lanes.size() > 1)
    text += fmt::format(", lane {}", fault.lane);
  if (fault.batch != 0)
    text += fmt::format("; in batches of {}", fault.batch);
  if (fault.kind == Fault::Kind::Shape)
    text += "; the scalar result differs";
  if (fault.kind == Fault::Kind::Unlowered)
    text += "; the scalar is lowered";
  if (!fault.laws.empty())
    text += "; breaks: " + joined(fault.laws, ", ");
  if (types.size() > 1)
    text += "; in " + joined(types, " ");
  return text;
}

Finding findingOf(const FaultGroup &group) {
  const auto &[cell, fault, types] = group;
  Finding finding{.cell = cell,
                  .operands = operandTexts(cell.signature, fault.input()),
                  .reason = fault.reason,
                  .kind = fault.name(),
                  .description = describe(group),
                  .types = types,
                  .laws = fault.laws,
                  .lane = fault.lane};
  if (fault.hasResult())
    finding.got = gotText(*cell.signature.result, fault.got, fault.other);
  if (fault.hasWant())
    finding.want = wantText(*cell.signature.result, fault.want, fault.other);
  for (const Input &lane : fault.lanes)
    finding.lanes.push_back(operandTexts(cell.signature, lane));
  finding.command = cell.command("eval", finding.operands);
  return finding;
}

/// A section of an inputs file.
std::string inputsText(const Finding &finding) {
  std::string text = fmt::format("\n# {}: {}", finding.cell.label(), finding.kind);
  if (!finding.cell.code.vector.empty())
    text += "; replay with --vector " + vectorShapeText(finding.cell.code.vector);
  text += fmt::format("\n@ {} {}\n", finding.cell.meaning.op, finding.cell.type());
  for (const std::vector<std::string> &operands : finding.lanes)
    text += joined(operands, " ") + "\n";
  return text;
}

std::string fileStemOf(const FaultGroup &group) {
  const auto &[cell, fault, types] = group;
  const std::string title =
      joined({cell.opLabel(), cell.meaning.to == nullptr ? "" : cell.type() + " " + cell.name().to, cell.code.lowering,
              cell.device.name, fault.name(), fault.cause},
             " ");
  return joined(words(title, " /@:,"), "-");
}

} // namespace

std::filesystem::path FindingsFolder::fileFor(std::string stem, const std::string &extension) const {
  const auto isTaken = [&](const std::string &other) { return isSameFile(path / (stem + extension), other); };
  while (std::ranges::any_of(taken, isTaken))
    stem += "-new";
  return path / (stem + extension);
}

std::vector<Finding> saveFindings(const std::vector<FaultGroup> &groups, const FindingsFolder &folder,
                                  std::optional<double> maxUlp, const PoolOptions &options) {
  if (groups.empty())
    return {};
  create_directories(folder.path);
  Workbench workbench(options);
  std::vector<Finding> findings;
  std::string inputs = "# Replay with --inputs-file.\n";
  for (const FaultGroup &group : groups) {
    const Fault &fault = group.example;
    Finding &finding = findings.emplace_back(findingOf(group));
    inputs += inputsText(finding);
    const std::filesystem::path file = folder.fileFor(fileStemOf(group), ".mlir");
    const std::optional<double> bound = fault.kind == Fault::Kind::Ulp ? limitFor(group.cell, maxUlp) : std::nullopt;
    if (group.cell.code.isOutside() || fault.kind == Fault::Kind::Poison)
      continue;
    try {
      const Reproducer written = workbench.reproduce(group.cell, fault.lanes, fault.lane, bound);
      writeText(file, written.text);
      finding.reproducer = file;
      finding.reproducerText = written.text;
      finding.description += written.checks ? "" : "; its reproducer only lowers";
    } catch (const UserError &error) {
      finding.description += fmt::format("; no reproducer: {}", error.what());
    }
  }
  writeText(folder.inputsFile(), inputs);
  return findings;
}

} // namespace ulpscope
