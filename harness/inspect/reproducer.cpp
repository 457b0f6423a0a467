#include "harness/inspect/reproducer.h"

#include "core/text.h"
#include "core/value.h"
#include "drivers/compile/kernel_callers.h"
#include "drivers/compile/recipe.h"
#include "drivers/devices.h"
#include "drivers/folder/folder.h"
#include "drivers/lowerings.h"
#include "drivers/spirv/spirv.h"
#include "drivers/toolchain/installation.h"
#include "oracles/meaning/kernel_meaning.h"

#include <fmt/format.h>
#include <numeric>

namespace ulpscope {
namespace {

bool takesLiterals(const Cell &cell) { return findDevice(cell.device.name).backend->takesLiterals; }

std::string bitsLike(const Format &format) { return fmt::format("i{}", format.width); }

/// Its NaNs have either sign.
bool hasSeveralNaNs(const Format &format) { return format.isFloat() && format.hasNaN() && format.hasNegativeZero(); }

/// Defines `to` as `from` in another type of the same width.
std::string recast(const std::string &to, const std::string &from, const std::string &fromType,
                   const std::string &toType) {
  return fmt::format("  {} = arith.{} {} : {} to {}\n", to,
                     mentions(fromType + toType, "index") ? "index_cast" : "bitcast", from, fromType, toType);
}

/// Volatile loads, which no folder can see through. Returns the globals.
std::string loadOperands(const Reproduction &fault, const KernelSource &source, std::string &body) {
  std::string globals;
  for (size_t i = 0; i < source.signature.arity(); ++i) {
    const Format &format = *source.signature.operands[i];
    std::vector<std::string> lanes(fault.lanes.size());
    std::ranges::transform(fault.lanes, lanes.begin(),
                           [&](const Input &input) { return fmt::format("{:#x}", input[i]); });
    const std::string type =
        source.width == 0 ? bitsLike(format) : fmt::format("vector<{}x{}>", source.width, bitsLike(format));
    const std::string list = lanes.size() == 1 ? lanes[0] : "[" + joined(lanes, ", ") + "]";
    const std::string value = source.width == 0 ? list : "dense<" + list + ">";
    globals += fmt::format("llvm.mlir.global internal @operand{0}({1} : {2}) : {2}\n", i, value, type);
    body += fmt::format("  %p{0} = llvm.mlir.addressof @operand{0} : !llvm.ptr\n  %b{0} = llvm.load volatile %p{0} : "
                        "!llvm.ptr -> {1}\n",
                        i, type);
    body += recast(fmt::format("%x{}", i), fmt::format("%b{}", i), type, source.typeOf(format));
  }
  return globals;
}

/// One, or more where either zero or either side of a kink is right.
std::vector<Expected> rightAnswers(const Reproduction &fault, Reference &reference) {
  const Format &format = *reference.signature().result;
  const Input &input = fault.lanes[fault.lane];
  const Expected expected = reference.expect(input);
  std::vector<Expected> answers{reference.decideFor(input, expected, fault.observed.got)};
  if (!format.isFloat())
    return answers;
  const Bits sign = format.signBit();
  const Bits largest = format.largest();
  for (const Bits got : {expected.want, expected.want ^ sign, Bits{0}, sign, largest, largest | sign}) {
    const Expected answer = reference.decideFor(input, expected, got);
    if (!answer.skipped && std::ranges::count(answers, answer.want, &Expected::want) == 0)
      answers.push_back(answer);
  }
  return answers;
}

/// The bit patterns that pass, of `want`'s sign; any NaN passes for a NaN.
std::pair<Bits, Bits> passingBits(const Reproduction &fault, Reference &reference, const Expected &answer) {
  const Format &format = *reference.signature().result;
  const Bits want = canonical(format, answer.want);
  if (hasSeveralNaNs(format) && format.isNaN(want))
    return {format.overflow() + (format.hasInfinity() ? 1 : 0), format.signBit() - 1};
  if (!format.isFloat() || !format.isFinite(want) || !fault.maxUlp)
    return {want, want};
  const auto farthest = [&](Bits end) {
    Bits good = want;
    while (good != end) {
      const Bits middle = std::midpoint(end, good);
      Expected expected = answer;
      if (reference.judge(fault.lanes[fault.lane], expected, middle).ulp <= fault.maxUlp)
        good = middle;
      else
        end = middle > good ? middle - 1 : middle + 1;
    }
    return good;
  };
  const bool skipsNaN = format.isNegative(want) && !format.hasNegativeZero();
  return {farthest((want & format.signBit()) + (skipsNaN ? 1 : 0)),
          farthest((want & format.signBit()) | format.largest())};
}

std::string constantNamed(const std::string &name, Bits bits) {
  return fmt::format("  %{} = arith.constant {:#x} : i64\n", name, bits);
}

/// What the kernel needs beside it for a `main` that returns the result's bits, or those of `want` for any result that
/// passes.
std::string runnable(const Reproduction &fault, const KernelSource &source, Reference &reference,
                     const std::vector<Expected> &answers) {
  const Format &format = *source.signature.result;
  std::string body;
  std::string text;
  std::string value = source.resultName();
  if (takesLiterals(fault.observed.cell)) {
    text = foldingSource(fault.observed.cell, source, {&fault.lanes[fault.lane], 1});
    const std::vector types(source.signature.resultParts(), shapedType(foldedShape(fault.observed.cell), format));
    body = fmt::format("  %y:{} = func.call @folded() : () -> ({})\n", types.size(), joined(types, ", "));
    value = fmt::format("%y#{}", source.storedPart());
  } else {
    const bool needsCaller = source.isModule && !fault.observed.cell.code.kernel().written.ports.empty();
    text =
        (needsCaller ? splatCaller(fault.observed.cell.code.kernel()) : "") + "\n" + loadOperands(fault, source, body);
    body += "  " + source.call() + "\n";
  }
  if (takesLiterals(fault.observed.cell) && foldedShape(fault.observed.cell).size() > 1)
    body += fmt::format("  %lane = vector.extract %y[{}] : {} from {}\n",
                        joined(std::vector<std::string>(foldedShape(fault.observed.cell).size(), "0"), ", "),
                        format.name, shapedType(foldedShape(fault.observed.cell), format));
  else if (source.width != 0)
    body += fmt::format("  %lane = vector.extract {}[{}] : {} from {}\n", value, fault.lane, format.name,
                        source.typeOf(format));
  const std::string narrow = bitsLike(format);
  body += recast(format.width == 64 ? "%bits" : "%narrow", source.width != 0 ? "%lane" : value,
                 std::string(format.name), narrow);
  body += format.width == 64 ? "" : fmt::format("  %bits = arith.extui %narrow : {} to i64\n", narrow);
  const Bits want = canonical(format, answers[0].want);
  const auto [low, high] = passingBits(fault, reference, answers[0]);
  const bool anyNaN = hasSeveralNaNs(format) && format.isNaN(want);
  if (low == high && !anyNaN && answers.size() == 1)
    return fmt::format("{}\nfunc.func @main() -> i64 {{\n{}  return %bits : i64\n}}\n", text, body);
  body += constantNamed("mask", anyNaN ? high : format.mask()) + constantNamed("want", want);
  body += "  %masked = arith.andi %bits, %mask : i64\n";
  std::string shown = "%bits";
  for (size_t i = 0; i < answers.size(); ++i) {
    const std::string number = i == 0 ? "" : std::to_string(i);
    const auto [first, last] = passingBits(fault, reference, answers[i]);
    body += constantNamed("low" + number, first) + constantNamed("span" + number, last - first);
    body += fmt::format("  %offset{0} = arith.subi %masked, %low{0} : i64\n"
                        "  %passes{0} = arith.cmpi ule, %offset{0}, %span{0} : i64\n"
                        "  %shown{0} = arith.select %passes{0}, %want, {1} : i64\n",
                        number, shown);
    shown = "%shown" + number;
  }
  return fmt::format("{}\nfunc.func @main() -> i64 {{\n{}  return {} : i64\n}}\n", text, body, shown);
}

std::string programFor(const Reproduction &fault, const KernelSource &source, bool runs, const std::string &main) {
  if (takesLiterals(fault.observed.cell))
    return main;
  return runs ? source.with(main) : source.text;
}

std::string runnerCommand(const Reproduction &fault, const Recipe &recipe) {
  std::vector<std::string> libraries;
  const std::string calls = joined(fault.observed.outcome.calls, " ");
  // The test may run on a CPU that needs a call to round to bf16, even if this one did not.
  if (mentions(recipe.history.source, "bf16") || mentions(calls, "bf2") || mentions(calls, "memrefCopy"))
    libraries.emplace_back("%mlir_c_runner_utils");
  if (mentions(calls, "apfloat"))
    libraries.emplace_back("%mlir_apfloat_wrappers");
  return fmt::format("mlir-runner -O{} -e main -entry-point-result=i64{}", fault.observed.cell.code.optLevel,
                     libraries.empty() ? "" : " -shared-libs=" + joined(libraries, ","));
}

std::string commented(const std::string &text) {
  std::string out;
  for (const std::string &line : words(text, "\n"))
    out += "// " + line + "\n";
  return out;
}

} // namespace

Reproducer reproducer(const Reproduction &fault, Compiler &compiler) {
  const Cell &cell = fault.observed.cell;
  const KernelSource source = Build(compiler, cell).source;
  Reference reference = referenceFor(cell, OracleMode::Mpfr);
  const Format &format = *source.signature.result;
  const Input &input = fault.lanes[fault.lane];
  const std::vector<Expected> answers = rightAnswers(fault, reference);
  const Bits want = canonical(format, answers[0].want);
  const Outcome &outcome = fault.observed.outcome;
  // mlir-runner has no other device, and cannot set the flush mode or a vector library.
  const bool runs = (findDevice(cell.device.name).isNative || takesLiterals(cell)) && !cell.code.ftz &&
                    cell.code.vectorLibrary.empty() && outcome.status != Status::Unsupported;
  const Recipe recipe =
      recipeFor(compiler, cell, programFor(fault, source, runs, runnable(fault, source, reference, answers)));
  const std::vector<std::string> operands = operandTexts(source.signature, input);

  std::string text = commented(fmt::format("{}, at {}", cell.label(), joined(operands, ", ")));
  text += commented(outcome.measured() ? fmt::format("observed {}, want {}{}", valueText(format, fault.observed.got),
                                                     valueText(format, want),
                                                     fault.maxUlp ? fmt::format(" within {} ULP", *fault.maxUlp) : "")
                                       : "observed: " + outcome.reason);
  text += commented(cell.command("eval", operands));
  if (!cell.code.kernel().addedPasses.empty() && !source.isModule)
    text += commented("The kernel is the code for one element, after " + joined(cell.code.kernel().addedPasses, ", ") +
                      ".");
  if (recipe.loweredAlready)
    text += commented("mlir-opt has no pass for just these patterns: the kernel is their output in MLIR " +
                      linkedMlirVersion() + ".");
  const char *spirv = findLowering(cell.code.lowering).backend->spirvEnvironment;
  const bool isShownByLowering = recipe.stopsEarly || outcome.status == Status::Unsupported;
  const bool validates = spirv != nullptr && outcome.status == Status::Failed && !isShownByLowering &&
                         outcome.reason.starts_with(invalidSpirv);
  const bool checks = runs || isShownByLowering || validates;
  if (!checks)
    text += commented("THIS TEST CHECKS NOTHING about the result, and passes while the fault exists: stock tools "
                      "cannot run it as it\n"
                      "was observed. Its RUN line gives the exact lowering, and the command above shows the fault.");
  text += fmt::format("\n// RUN: mlir-opt %s --pass-pipeline={} \\\n",
                      shellQuoted(anchored(joined(recipe.history.passes, ","))));
  if (runs)
    text += fmt::format(
        "// RUN: | {} \\\n// RUN: | FileCheck %s\n\n// The bits {:#x}, in decimal.\n// CHECK: {{{{^}}}}{}{{{{$}}}}\n",
        runnerCommand(fault, recipe), want, static_cast<int64_t>(want));
  else if (validates)
    text += fmt::format(
        "// RUN: | sed -n '/^  spirv.module/,/^  }}/p' | mlir-translate --no-implicit-module --serialize-spirv \\\n"
        "// RUN: | spirv-val --target-env {} -\n",
        spirv);
  else
    text += fmt::format("// RUN: | FileCheck %s\n\n// CHECK-NOT: = {}\n",
                        reference.op().isMath() ? "math." : reference.op().fullName());
  return {.text = text + "\n" + recipe.history.source, .checks = checks};
}

} // namespace ulpscope
