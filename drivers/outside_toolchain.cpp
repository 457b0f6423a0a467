#include "drivers/outside_toolchain.h"

#include "core/activity.h"
#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "drivers/ir_text.h"

namespace ulpscope {
namespace {

constexpr const char *testPolynomial = "test-math-polynomial-approximation";

std::filesystem::path locate(const std::string &mlirOpt) {
  const auto path = findProgram(mlirOpt);
  if (!path)
    throw UserError("--mlir-opt {}: no such program", mlirOpt);
  return *path;
}

/// The first lines say what went wrong; a crash's stack trace follows, with addresses that differ on every run.
std::string diagnosticOf(const ProgramResult &result) {
  std::vector<std::string> lines = words(result.errors, "\n");
  lines.erase(std::ranges::find_if(lines, [](const std::string &line) { return line.starts_with("PLEASE submit"); }),
              lines.end());
  lines.resize(std::min<size_t>(lines.size(), 6));
  return joined(lines, "\n");
}

class OutsideToolchain : public Toolchain {
public:
  explicit OutsideToolchain(const std::string &name)
      : program(locate(name)), helpWords(words(runProgram({program, "--help"}).output)) {}

  bool hasPass(std::string_view name) override { return contains(helpWords, "--" + std::string(name)); }

  void apply(const std::string &pipeline, std::string &ir) override {
    if (pipeline == own::polynomial || pipeline == own::widen)
      approximate(ir, pipeline == own::widen);
    else if (pipeline == own::legacy)
      run(passAmong({testPolynomial}), ir);
    else if (pipeline == own::simplify)
      run("func.func(" + passAmong({"test-math-algebraic-simplification"}) + ")", ir);
    else if (pipeline == "math-expand-ops")
      run(passAmong({"math-expand-ops", "test-expand-math"}), ir);
    else if (pipeline == "math-expand-ops{ops=fma}" && !hasPass("math-expand-ops"))
      splitFma(ir);
    else if (pipeline == "math-extend-to-supported-types")
      run(passAmong({"math-extend-to-supported-types", "math-legalize-to-f32"}), ir);
    else if (pipeline.starts_with("convert-math-to-") && pipeline.find_first_of(",{") == std::string::npos)
      run(passAmong({pipeline}), ir);
    else
      run(pipeline, ir);
  }

  std::string translate(const std::string &ir) override {
    try {
      return toolchainFor("").translate(ir);
    } catch (const PassFailure &failure) {
      return output({sibling("mlir-translate", failure.what()), "--allow-unregistered-dialect", "--mlir-to-llvmir"},
                    ir);
    }
  }

  std::string serialise(const std::string &ir) override {
    try {
      return toolchainFor("").serialise(ir);
    } catch (const PassFailure &failure) {
      return output({sibling("mlir-translate", failure.what()), "--no-implicit-module", "--serialize-spirv"},
                    joined(linesOfOp(ir, "spirv.module"), "\n"));
    }
  }

  std::string compileTooNew(const std::string &llvmIr, const std::string &complaint,
                            const CellOptions &options) override {
    return output({sibling("llc", complaint), fmt::format("-O{}", options.optLevel), "--fp-contract=off",
                   "--filetype=obj", "--mcpu=" + (options.cpu.empty() ? "native" : options.cpu),
                   "--relocation-model=pic", "-o", "-"},
                  llvmIr);
  }

private:
  [[noreturn]] void cannotExpress(const std::string &why) const {
    throw CellStop(Status::Unavailable,
                   fmt::format("{} cannot express this lowering: {}", program.filename().string(), why));
  }

  std::string passAmong(const std::vector<std::string> &names) {
    for (const std::string &name : names)
      if (hasPass(name))
        return name;
    cannotExpress(fmt::format("it has no pass {}{}", joined(names, " or "),
                              names[0].starts_with("test-") ? "; build it with MLIR_INCLUDE_TESTS=ON" : ""));
  }

  /// The only pass with the polynomials also widens some ops. It serves where it did just what was asked.
  void approximate(std::string &ir, bool widen) {
    const size_t narrow = std::ranges::count_if(mathOpsOf(ir), [](const std::string &op) {
      return (mentions(op, "f16") || mentions(op, "f8")) && !op.starts_with("math.fma ");
    });
    if (widen && narrow == 0)
      return;
    const size_t before = countLinesWith(ir, "arith.truncf");
    run(passAmong({testPolynomial}) + "{enable-avx2=true}", ir);
    if (countLinesWith(ir, "arith.truncf") - before != (widen ? narrow : 0))
      cannotExpress(fmt::format("{} {} this op; measure it with the linked library", testPolynomial,
                                widen ? "does not widen" : "also widens"));
  }

  void splitFma(std::string &ir) {
    std::vector<std::string> others = mathOpsOf(ir);
    if (std::erase_if(others, [](const std::string &op) { return op.starts_with("math.fma "); }) == 0)
      return;
    run(passAmong({"test-expand-math"}), ir);
    if (mathOpsOf(ir) != others)
      cannotExpress("test-expand-math expands more than fma; use a release that has math-expand-ops");
  }

  void run(const std::string &pipeline, std::string &ir) {
    if (!pipeline.empty() && (history.passes.empty() || history.passes.back() != pipeline))
      history.passes.push_back(pipeline);
    ir = output({program, "--mlir-disable-threading", "--pass-pipeline=" + anchored(pipeline)}, ir);
  }

  static std::string output(const std::vector<std::string> &arguments, const std::string &input) {
    const std::string name = std::filesystem::path(arguments[0]).filename();
    activity()->enter(fmt::format("running {} {}", name, arguments.back()));
    const ProgramResult result = runProgram(arguments, input);
    if (result.succeeded())
      return result.output;
    if (result.exitCode() == 1)
      throw PassFailure(diagnosticOf(result));
    throw CellStop(Status::Failed, trimmed(fmt::format("{} {} {}\n{}", name, arguments.back(),
                                                       describeExit(result.waitStatus), diagnosticOf(result))));
  }

  /// Beside `mlir-opt-19` stands `mlir-translate-19`, and beside the file that it links to, `mlir-translate`.
  std::string sibling(const std::string &tool, const std::string &complaint) const {
    for (const std::filesystem::path &path : {program, canonical(program)}) {
      const std::string name = path.filename();
      const std::string suffix = name.starts_with("mlir-opt") ? name.substr(std::string_view("mlir-opt").size()) : "";
      if (const auto found = findProgram(path.parent_path() / (tool + suffix)))
        return *found;
    }
    throw CellStop(Status::Unavailable,
                   fmt::format("build {} beside {}: the linked library cannot read its output ({})", tool,
                               program.string(), firstLine(complaint)));
  }

  std::filesystem::path program;
  std::vector<std::string> helpWords;
};

} // namespace

std::unique_ptr<Toolchain> makeOutsideToolchain(const std::string &mlirOpt) {
  return std::make_unique<OutsideToolchain>(mlirOpt);
}

Environment describeMlirOpt(const std::string &mlirOpt) {
  const std::filesystem::path program = locate(mlirOpt);
  const ProgramResult answer = runProgram({program, "--version"});
  const std::vector<std::string> said = words(answer.output);
  const auto version = std::ranges::find(said, "version");
  if (!answer.succeeded() || said.end() - version < 2)
    throw UserError("--mlir-opt {}: it does not answer --version as mlir-opt does\n{}", mlirOpt, diagnosticOf(answer));
  // With shared libraries, a patch changes those and leaves the program as it was.
  std::string hashes = fileHash(program);
  for (const std::string &line : split(runProgram({"ldd", program}).output, "\n")) {
    const size_t start = line.find('/');
    if (mentions(line, "libMLIR") && start != std::string::npos)
      hashes += fileHash(line.substr(start, line.rfind(" (") - start));
  }
  return {{"mlir", version[1]}, {"mlir_opt_hash", contentHash(hashes)}};
}

} // namespace ulpscope
