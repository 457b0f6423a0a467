#include "drivers/compile/finishing.h"

#include "core/text.h"
#include "drivers/lowerings.h"
#include <fmt/format.h>

namespace ulpscope {
namespace {

using Needs = bool (*)(const OpUse &);

struct Stage {
  /// It runs if the IR has an op of this dialect, or else one for which `needs` holds.
  std::string dialect;
  const char *passes;
  Needs needs = nullptr;
};

bool mapsTensors(const OpUse &op) {
  return op.touchesTensors && (op.isMath() || op.dialect() == "arith") && op.name != "arith.constant";
}
bool hasTensors(const OpUse &op) { return op.touchesTensors; }
bool hasMemory(const OpUse &op) { return op.touchesMemory; }
bool loopsOverLanes(const OpUse &op) {
  return op.name.starts_with("vector.transfer_") || (op.name == "vector.print" && !op.lanes.empty());
}
bool branchesInTosa(const OpUse &op) {
  return contains(std::array{"tosa.cond_if", "tosa.while_loop", "tosa.scatter"}, op.name);
}
bool standsForSeveral(const OpUse &op) {
  return contains(std::array{"linalg.softmax", "linalg.pack", "linalg.unpack"}, op.name);
}
bool scansVectors(const OpUse &op) { return op.name == "vector.scan"; }
bool masksVectors(const OpUse &op) { return op.name == "vector.mask"; }
bool reducesDimensions(const OpUse &op) { return op.name == "vector.multi_reduction"; }
bool reshapesMemory(const OpUse &op) {
  return op.name == "memref.subview" || (op.touchesMemory && op.name.ends_with("_shape"));
}
bool carriesTensors(const OpUse &op) { return op.name == "scf.for" && hasTensors(op); }
bool isCast(const OpUse &op) { return op.name == "builtin.unrealized_conversion_cast"; }
bool computesBeyondLlvm(const OpUse &op) { return op.isFloatArith() && op.hasFormatBeyondLlvm(); }
bool computesInLlvm(const OpUse &op) { return op.isFloatArith() && !op.hasFormatBeyondLlvm(); }

const std::vector<Stage> &toLoops() {
  static const std::vector<Stage> stages{
      {"", "func.func(tosa-to-scf)", branchesInTosa},
      {"tosa", tosaToLinalg},
      // For the shapes that it leaves unused.
      {"tosa", "cse"},
      {"", own::decompose, standsForSeveral},
      {"", own::unrollVectors, scansVectors},
      {"", "func.func(lower-vector-multi-reduction)", reducesDimensions},
      {"", "convert-elementwise-to-linalg", mapsTensors},
      {"",
       "one-shot-bufferize{bufferize-function-boundaries=true function-boundary-type-conversion=identity-layout-map "
       "allow-return-allocs-from-loops=true}",
       carriesTensors},
      {"",
       "one-shot-bufferize{bufferize-function-boundaries=true function-boundary-type-conversion=identity-layout-map}",
       hasTensors},
      {"bufferization", "convert-bufferization-to-memref"},
      {"linalg", "convert-linalg-to-loops"},
      {"", "func.func(lower-vector-mask)", masksVectors}};
  return stages;
}

const std::vector<Stage> &toAddresses() {
  static const std::vector<Stage> stages{{"", "expand-strided-metadata", reshapesMemory}, {"affine", "lower-affine"}};
  return stages;
}

constexpr std::array lastDialects{"arith", "func", "cf", "index", "ub"};

class Finisher {
public:
  Finisher(Build &build, Ir &ir)
      : build(build), ir(ir), isCustom(findLowering(build.cell.code.lowering).takesPipeline),
        isShown(build.cell.code.isKernel() || isCustom) {}

  void runAll(const std::vector<Stage> &stages) {
    for (const Stage &stage : stages)
      run(stage);
  }

  void finish() {
    runAll(toLoops());
    run({"", "convert-vector-to-scf", loopsOverLanes});
    runAll(toAddresses());
    if (ir.has(&OpUse::computesComplex))
      add(build.withComplexRange());
    lowerLeftoverMath();
    emulateSmallFloats();
    lowerVectors();
    run({"scf", "convert-scf-to-cf"});
    run({"complex", "convert-complex-to-llvm"});
    run({"", "finalize-memref-to-llvm", hasMemory});
    for (const std::string dialect : lastDialects)
      if (const std::string pass = "convert-" + dialect + "-to-llvm"; build.toolchain.hasPass(pass))
        run({dialect, pass.c_str()});
    run({"", "reconcile-unrealized-casts", isCast});
    const auto left = std::ranges::find_if(ir.ops, &OpUse::isFloatArith);
    if (left != ir.ops.end() && (build.cell.code.isKernel() || !mayEmulate()))
      throw CellStop(Status::Unsupported,
                     fmt::format("{} {} is left: these passes cannot lower it, and no other stands in for them",
                                 left->name, left->operandTypes));
  }

private:
  void add(const std::string &passes) {
    if (passes == own::decompose || passes == own::unrollVectors)
      ir = build.compiler.toolchain("").apply(passes, ir);
    else
      build.apply(passes, ir);
    if (isShown)
      build.addedPasses.push_back(passes);
  }

  void run(const Stage &stage) {
    if (stage.needs != nullptr ? ir.has(stage.needs) : ir.hasDialect(stage.dialect))
      add(stage.passes);
  }

  void lowerLeftoverMath() {
    // LLVM would be handed integers for these.
    const auto isBeyondLlvm = [](const OpUse &op) { return op.isMath() && op.hasFormatBeyondLlvm(); };
    for (const char *pass : {"convert-math-to-llvm", "convert-math-to-libm"}) {
      const std::vector<std::string> before = ir.mathOps();
      if (!before.empty() && !ir.has(isBeyondLlvm) && build.tryApply(pass, ir) && isShown && ir.mathOps() != before)
        build.addedPasses.emplace_back(pass);
    }
    requireLowered(ir, "llvm and libm");
  }

  /// Under a user's pipeline, any float op of their kernel or of arith may be the one that they are testing.
  bool mayEmulate() const { return !isCustom || (!build.cell.code.isKernel() && !build.isOfArith()); }

  void emulateSmallFloats() {
    const char *pass = "convert-arith-to-apfloat";
    if (!mayEmulate() || !ir.has(computesBeyondLlvm) || !build.toolchain.hasPass(pass))
      return;
    // That pass would take the ops of every other format too.
    if (ir.has(computesInLlvm))
      add("convert-arith-to-llvm");
    build.apply(pass, ir);
    if (isShown || build.isOfArith())
      build.addedPasses.emplace_back(pass);
  }

  void lowerVectors() {
    std::string pass = "convert-vector-to-llvm";
    bool isNeeded =
        ir.hasDialect("vector") || ir.has([](const OpUse &op) { return !op.lanes.empty() && op.dialect() != "llvm"; });
    // The dialect of x86's intrinsics is `x86` after MLIR 22, and the option follows it.
    for (const char *dialect : {"x86vector", "x86"}) {
      if (ir.hasDialect(dialect)) {
        pass += fmt::format("{{enable-{}=true}}", dialect);
        isNeeded = true;
      }
    }
    if (isNeeded)
      add(pass);
  }

  Build &build;
  Ir &ir;
  bool isCustom;
  bool isShown;
};

} // namespace

void lowerToLoops(Build &build, Ir &ir) {
  Finisher finisher(build, ir);
  finisher.runAll(toLoops());
  finisher.runAll(toAddresses());
}

void finishLowering(Build &build, Ir &ir) { Finisher(build, ir).finish(); }

std::string lastPasses(Toolchain &toolchain) {
  std::vector<std::string> passes;
  for (const char *dialect : lastDialects)
    if (const std::string pass = fmt::format("convert-{}-to-llvm", dialect); toolchain.hasPass(pass))
      passes.push_back(pass);
  passes.emplace_back("reconcile-unrealized-casts");
  return joined(passes, ",");
}

} // namespace ulpscope
