#include "drivers/lowerings.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/compile/finishing.h"
#include "drivers/compile/stock_passes.h"
#include "drivers/devices.h"
#include "drivers/rocdl/rocdl.h"
#include "drivers/toolchain/inspection.h"

namespace ulpscope {
namespace {

/// With each of its expansions that this release has.
std::string expandArith(Build &build, const Ir & /*ir*/) {
  std::vector<std::string> options{"include-bf16=true", "include-f4e2m1=true", "include-f8e8m0=true"};
  std::erase_if(options,
                [&](const std::string &option) { return !build.toolchain.accepts("arith-expand{" + option + "}"); });
  return "arith-expand{" + joined(options, " ") + "}";
}

std::string emulateArith(Build &build, const Ir &ir) {
  std::set<std::string_view> narrow;
  for (const OpUse &op : ir.ops)
    if (op.isFloatArith() && build.isSubject(op) && op.type != nullptr && op.type->width < 32)
      narrow.insert(op.type->name);
  if (narrow.empty())
    return "";
  return fmt::format("arith-emulate-unsupported-floats{{source-types={} target-type=f32}}", fmt::join(narrow, ","));
}

std::string arithToLlvm(Build & /*build*/, const Ir & /*ir*/) { return "convert-arith-to-llvm"; }
std::string arithToApfloat(Build & /*build*/, const Ir & /*ir*/) { return "convert-arith-to-apfloat"; }
std::string arithToNvvm(Build & /*build*/, const Ir & /*ir*/) { return "gpu.module(convert-gpu-to-nvvm)"; }
std::string arithToRocdl(Build & /*build*/, const Ir & /*ir*/) { return rocdlPasses; }
std::string arithToSpirv(Build & /*build*/, const Ir & /*ir*/) {
  return "gpu.module(func.func(convert-arith-to-spirv))";
}

std::string complexToStandardOps(Build &build, const Ir & /*ir*/) { return build.withComplexRange(); }
std::string complexToLlvm(Build &build, const Ir & /*ir*/) { return build.withComplexRange("convert-complex-to-llvm"); }
std::string complexToLibm(Build & /*build*/, const Ir & /*ir*/) { return "convert-complex-to-libm"; }
std::string complexToRocdl(Build & /*build*/, const Ir & /*ir*/) {
  // The GPU's own conversion would make each function that is only declared call a wrapper that nothing defines.
  return fmt::format("convert-complex-to-rocdl-library-calls,convert-func-to-llvm,{}", rocdlPasses);
}

// clang-format off
std::vector<Lowering> makeLowerings() {
  const Lowering::Step polynomial{.pipeline = own::polynomial, .inMlirOpt = stock::approximate};
  const Lowering::Step widen{.pipeline = own::widen, .inMlirOpt = stock::widen};
  const auto helping = [](Lowering::Step step) {
    step.isDefining = false;
    return step;
  };
  return {
    {.name = "llvm", .description = "convert-math-to-llvm", .steps = {{"convert-math-to-llvm"}},
     .arithPasses = arithToLlvm,
       .complexPasses = complexToLlvm, .takesComplexRange = true, .plainness = 1},
    {.name = "libm", .description = "convert-math-to-libm", .steps = {{"convert-math-to-libm"}},
       .complexPasses = complexToLibm, .plainness = 2},
    {.name = "standard", .description = "convert-complex-to-standard, for complex ops",
       .complexPasses = complexToStandardOps, .takesComplexRange = true},
      {.name = "polynomial", .description = "the polynomial approximations, with no widening", .steps = {polynomial}},
    {.name = "f32-widened", .description = "widening to f32, then polynomial", .steps = {widen, helping(polynomial)}},
    {.name = "polynomial-legacy", .description = "the overload with no predicate, which widens some ops",
     .steps = {{.pipeline = own::legacy, .inMlirOpt = [](Build &build, Ir &ir) {
       build.apply(stock::passAmong(build, {stock::testPolynomial}), ir); }}},
     .isSuperseded = true},
    {.name = "extend", .description = "math-extend-to-supported-types",
     .steps = {{.pipeline = "math-extend-to-supported-types", .inMlirOpt = [](Build &build, Ir &ir) {
       build.apply(stock::passAmong(build, {"math-extend-to-supported-types", "math-legalize-to-f32"}), ir); }}},
     .arithPasses = emulateArith, .plainness = 5},
    {.name = "expand", .description = "math-expand-ops",
     .steps = {{.pipeline = "math-expand-ops", .inMlirOpt = [](Build &build, Ir &ir) {
       build.apply(stock::passAmong(build, {"math-expand-ops", "test-expand-math"}), ir); }}},
     .arithPasses = expandArith, .plainness = 4},
    {.name = "fma-split", .description = "every fma, those of polynomial too, as a multiply and an add",
     .steps = {helping(widen), helping(polynomial), {.pipeline = stock::expandFma, .inMlirOpt = stock::splitFma}}},
    {.name = "funcs", .description = "convert-math-to-funcs", .steps = {{"convert-math-to-funcs{convert-ctlz=true}"}},
     .plainness = 6},
    {.name = "apfloat", .description = "convert-math-to-apfloat", .steps = {{"convert-math-to-apfloat"}},
     .arithPasses = arithToApfloat, .plainness = 3},
    {.name = "simplify", .description = "the algebraic simplifications, for a --constant operand",
     .steps = {{.pipeline = own::simplify, .inMlirOpt = [](Build &build, Ir &ir) {
       build.apply("func.func(" + stock::passAmong(build, {"test-math-algebraic-simplification"}) + ")", ir); }}}},
    {.name = "fold", .description = "the constant folder, with the inputs as constants",
     .backend = &backends::folder, .byDefault = false},
    {.name = "libdevice", .description = "convert-gpu-to-nvvm, linked with NVIDIA's libdevice",
     .steps = {{"gpu.module(convert-gpu-to-nvvm)"}}, .arithPasses = arithToNvvm, .complexPasses = arithToNvvm,
       .backend = &backends::nvvm},
    {.name = "rocdl", .description = "convert-gpu-to-rocdl, linked with AMD's ocml", .steps = {{rocdlPasses}},
     .arithPasses = arithToRocdl, .complexPasses = complexToRocdl,
       .backend = &backends::rocdl, .byDefault = false,
     .mathConversion = "convert-math-to-rocdl"},
    {.name = "spirv", .description = "convert-math-to-spirv for a Shader target",
     .steps = {{"convert-math-to-spirv"}}, .arithPasses = arithToSpirv, .backend = &backends::vulkan},
    {.name = "spirv-opencl", .description = "convert-math-to-spirv for a Kernel target",
     .steps = {{"convert-math-to-spirv"}}, .arithPasses = arithToSpirv, .backend = &backends::openCl},
    {.name = "custom", .description = "the passes given by --pipeline", .byDefault = false, .takesPipeline = true},
    {.name = "external", .description = "the code given by --symbol, --command or --results",
     .backend = &backends::external, .byDefault = false},
  };
}
// clang-format on

/// If the user's pipeline is a step of the table, it too can be had from an `mlir-opt` that calls it otherwise.
Lowering::Step stepFor(const std::string &pipeline) {
  for (const Lowering &lowering : allLowerings())
    for (const Lowering::Step &step : lowering.steps)
      if (step.pipeline == pipeline)
        return {.pipeline = pipeline, .inMlirOpt = step.inMlirOpt};
  return {.pipeline = pipeline};
}

/// Those for the dialects that the IR has, as each of its ops would get them alone.
std::vector<Lowering::Step> stepsOf(const Lowering &lowering, Build &build, const Ir &ir) {
  std::vector<Lowering::Step> steps;
  const bool hasComplexOps = ir.has(&OpUse::computesComplex);
  if (hasComplexOps && lowering.complexPasses != nullptr)
    steps.push_back({.pipeline = lowering.complexPasses(build, ir)});
  // A GPU's conversion takes the whole function.
  const bool takesWhole =
      (build.cell.code.isKernel() || build.cell.code.expandsComplex) && !lowering.backend->isForHost;
  if (takesWhole || ir.hasDialect("math"))
    std::ranges::copy(lowering.steps, std::back_inserter(steps));
  if (takesWhole)
    return steps;
  if (steps.empty() && hasComplexOps)
    throw CellStop(Status::Unsupported, "the lowering has nothing for the complex dialect; with --expand-complex it "
                                        "takes the math ops that complex ones are made of");
  if (steps.empty() && lowering.isOnlyForComplex())
    throw CellStop(Status::Unsupported, "the lowering is for complex ops");
  if (steps.empty() && lowering.arithPasses == nullptr)
    throw CellStop(Status::Unsupported, "the lowering has nothing for the arith dialect");
  const auto isOwnArith = [&](const OpUse &op) { return op.isFloatArith() && build.isSubject(op); };
  if (lowering.arithPasses != nullptr && ir.has(isOwnArith))
    if (const std::string passes = lowering.arithPasses(build, ir); !passes.empty())
      steps.push_back({.pipeline = passes});
  return steps;
}

void applyStep(Build &build, const Lowering::Step &step, Ir &ir) {
  const bool isLinked = build.toolchain.program().empty();
  const bool isOnePass = step.pipeline.find_first_of(",{(") == std::string::npos;
  if (!isLinked && step.inMlirOpt != nullptr)
    step.inMlirOpt(build, ir);
  else if (!isLinked && isOnePass)
    build.apply(stock::passAmong(build, {step.pipeline}), ir);
  else
    build.apply(step.pipeline, ir);
}

/// Returns whether it has changed the ops that are to be lowered.
bool lowersBy(Build &build, const Lowering::Step &step, Ir &ir) {
  const std::vector<std::string> before = build.subjectsIn(ir);
  try {
    applyStep(build, step, ir);
  } catch (const PassFailure &failure) {
    // A conversion declines an op by calling it illegal.
    const std::optional<OpUse> &refused = failure.refused;
    if (!refused || !build.isSubject(*refused))
      throw;
    const bool isOneOfSeveral = build.cell.code.isKernel() || build.cell.code.expandsComplex;
    const std::string what = isOneOfSeveral ? refused->name + " " + refused->operandTypes : "this op and type";
    throw CellStop(Status::Unsupported, "the lowering declines " + what);
  }
  return build.subjectsIn(ir) != before;
}

CellStop nothingLowered(const Cell &cell) {
  const char *what = cell.code.isKernel() ? "the ops of this kernel" : "this op and type";
  return {Status::Unsupported, fmt::format("the lowering has nothing for {}", what)};
}

void applyPipeline(Build &build, Ir &ir) {
  const Ir before = ir;
  if (lowersBy(build, stepFor(build.toolchain.passList(build.cell.code.pipeline)), ir))
    return;
  if (!build.cell.code.isKernel())
    throw nothingLowered(build.cell);
  // One that tiles or bufferizes a kernel does its work, and leaves the arithmetic as it was.
  if (build.source.isModule && isSameCode(before, ir))
    throw CellStop(Status::Unsupported, "the pipeline changes nothing in this kernel");
}

/// LLVM has no code for these, and which pass lowers them decides their results.
void requireSmallFormatsLowered(const Ir &before, const Ir &after) {
  std::set<OpUse> own;
  for (const OpUse &op : before.ops)
    if (op.isFloatArith() && op.hasFormatBeyondLlvm())
      own.insert(op);
  for (const OpUse &op : after.ops)
    if (own.contains(op))
      throw CellStop(Status::Unsupported,
                     fmt::format("the lowering has nothing for {} {}, and no other stands in for it; --pipeline can "
                                 "join the passes of two",
                                 op.name, op.operandTypes));
}

/// Whether the passes have taken an op that does not fold away by itself, as one of constants or a dead one does.
bool lowersMoreThanFolding(Build &build, const Ir &before, const Ir &after) {
  const std::vector<std::string> own = build.subjectsIn(before);
  const std::vector<std::string> folded = build.subjectsIn(build.toolchain.apply("canonicalize", before));
  std::vector<std::string> lasting;
  std::ranges::set_intersection(own, folded, std::back_inserter(lasting));
  return lasting.empty() || !std::ranges::includes(build.subjectsIn(after), lasting);
}

void applySteps(const Lowering &lowering, Build &build, Ir &ir) {
  const Ir before = ir;
  const std::vector<Lowering::Step> steps = stepsOf(lowering, build, ir);
  const bool isKernelForHost = build.cell.code.isKernel() && lowering.backend->isForHost;
  // A kernel with no float op needs no lowering, and a GPU's says for itself what it has left.
  bool hasLowered = build.cell.code.isKernel() && (!isKernelForHost || build.subjectsIn(ir).empty());
  // A GPU's conversion takes the arithmetic that a complex op is expanded into, with or without a math op.
  hasLowered |= build.cell.code.expandsComplex && !lowering.backend->isForHost;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (!hasLowered && std::none_of(step, steps.end(), std::mem_fn(&Lowering::Step::isDefining)))
      break;
    hasLowered |= lowersBy(build, *step, ir) && step->isDefining;
  }
  if (isKernelForHost && hasLowered)
    hasLowered = lowersMoreThanFolding(build, before, ir);
  if (!hasLowered)
    throw nothingLowered(build.cell);
  if (isKernelForHost)
    requireSmallFormatsLowered(before, ir);
}

} // namespace

std::vector<std::string> Lowering::devices() const { return deviceNames(backend); }

bool Lowering::runsOn(const std::string &device) const {
  return std::ranges::any_of(allDevices(),
                             [&](const Device &row) { return row.backend == backend && row.goesBy(device); });
}

bool Lowering::isOnRequest() const { return findDevice(devices().at(0), backend).isOnRequest; }

const std::vector<Lowering> &allLowerings() {
  static const std::vector<Lowering> lowerings = makeLowerings();
  return lowerings;
}

const Lowering &findLowering(std::string_view name) { return findNamed(allLowerings(), "lowering", name); }

std::vector<const Lowering *> plainLowerings() {
  std::vector<const Lowering *> plain;
  for (const Lowering &lowering : allLowerings())
    if (lowering.plainness != 0)
      plain.push_back(&lowering);
  std::ranges::sort(plain, {}, &Lowering::plainness);
  return plain;
}

const Lowering &plainestLowering() { return *plainLowerings().front(); }

const Lowering &plainestForComplex() { return *std::ranges::find_if(allLowerings(), &Lowering::isOnlyForComplex); }

const Device &deviceOf(const Cell &cell) {
  return findDevice(cell.device.name, findLowering(cell.code.lowering).backend);
}

const std::map<std::string, std::string> &conversionsLeftOut() {
  static const std::map<std::string, std::string> reasons{
      {"convert-complex-to-spirv",
       "it only joins and takes parts, which it does for the spirv lowerings after --expand-complex"},
      {"convert-math-to-emitc", "it writes calls of the C library, which libm measures, as source for a C compiler"},
      {"convert-math-to-xevm", "it calls Intel's native_ functions, whose bits only an Intel GPU can give"}};
  return reasons;
}

const std::map<std::string, std::string> &predicateFunctions() {
  static const std::map<std::string, std::string> functions{
      {own::polynomial, "populateMathPolynomialApproximationPatterns"},
      {own::widen, "populateMathF32ExpansionPatterns"}};
  return functions;
}

bool hasStockForm(const std::string &pipeline) { return stepFor(pipeline).inMlirOpt != nullptr; }

Ir applyLowering(Build &build, const std::string &text) {
  const Lowering &lowering = findLowering(build.cell.code.lowering);
  Ir ir = build.parse(text);
  if (build.cell.code.kernel().runsWhole && !lowering.takesPipeline)
    lowerToLoops(build, ir);
  if (build.cell.code.expandsComplex)
    build.apply(build.withComplexRange(), ir);
  if (lowering.takesPipeline)
    applyPipeline(build, ir);
  else if (!lowering.steps.empty() || lowering.isOnlyForComplex())
    applySteps(lowering, build, ir);
  return ir;
}

void requireLowered(const Ir &ir, const std::string &passes) {
  if (const auto complex = std::ranges::find_if(ir.ops, &OpUse::computesComplex); complex != ir.ops.end())
    throw CellStop(Status::Unsupported,
                   fmt::format("{} is left, and {} cannot lower it without --expand-complex", complex->name, passes));
  const std::vector<std::string> left = ir.mathOps();
  if (!left.empty())
    throw CellStop(Status::Unsupported, fmt::format("{} is left, and {} cannot lower it", left[0], passes));
}

} // namespace ulpscope
