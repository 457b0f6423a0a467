#include "drivers/toolchain/outside_toolchain.h"

#include "core/activity.h"
#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "drivers/toolchain/inspection.h"
#include "drivers/toolchain/linked_toolchain.h"
#include "drivers/toolchain/print_faults.h"
#include <regex>

namespace ulpscope {
namespace {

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
  OutsideToolchain(const std::string &name, Activity activity)
      : path(locate(name)), helpWords(words(runProgram({path, "--help"}).output)), activity(activity),
        linked(makeLinkedToolchain(activity)) {}

  std::string program() const override { return path.filename(); }

  bool hasPass(std::string_view name) override { return contains(helpWords, "--" + std::string(name)); }

  Ir apply(const std::string &pipeline, const Ir &ir) override {
    std::string text;
    try {
      text = runPasses(pipeline, ir.text);
    } catch (const PassFailure &failure) {
      throw PassFailure(failure.what(), refusedOp(pipeline, ir, failure.what()));
    }
    if (const std::optional<Ir> read = inspect(text))
      return *read;
    // With the places in `text`, to which a later diagnostic will refer.
    return inspect(text, runPasses("", text, {"--mlir-print-op-generic", "--mlir-print-debuginfo"}));
  }

  std::string translate(const std::string &text) override {
    try {
      return linked->translate(text);
    } catch (const PassFailure &failure) {
      return output({sibling("mlir-translate", failure.what()), "--allow-unregistered-dialect", "--mlir-to-llvmir"},
                    text);
    }
  }

  std::string serialise(const Ir &ir) override {
    try {
      return linked->serialise(ir);
    } catch (const PassFailure &failure) {
      return output({sibling("mlir-translate", failure.what()), "--no-implicit-module", "--serialize-spirv"},
                    textOfOp(ir, "spirv.module"));
    }
  }

  std::string compileTooNew(const std::string &llvmIr, const std::string &complaint, int optLevel,
                            const std::string &cpu) override {
    return output({sibling("llc", complaint), fmt::format("-O{}", optLevel), "--fp-contract=off", "--filetype=obj",
                   "--mcpu=" + (cpu.empty() ? "native" : cpu), "--relocation-model=pic", "-o", "-"},
                  llvmIr);
  }

private:
  std::string runPasses(const std::string &pipeline, const std::string &text,
                        std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {path, "--mlir-disable-threading"});
    flags.push_back("--pass-pipeline=" + anchored(pipeline));
    return readableAgain(output(flags, text));
  }

  /// The op at which the first error is reported, unless it was the verifier that failed.
  std::optional<OpUse> refusedOp(const std::string &pipeline, const Ir &ir, const std::string &errors) const {
    static const std::regex placeInInput("<stdin>:([0-9]+):([0-9]+): error");
    std::smatch place;
    if (!std::regex_search(errors, place, placeInInput))
      return std::nullopt;
    const std::vector<std::string> unverified{path, "--mlir-disable-threading", "--verify-each=false",
                                              "--pass-pipeline=" + anchored(pipeline)};
    if (runProgram(unverified, ir.text).exitCode() != 1)
      return std::nullopt;
    return opAt(ir, std::stoul(place[1]), std::stoul(place[2]));
  }

  std::string output(const std::vector<std::string> &arguments, const std::string &input) const {
    const std::string name = std::filesystem::path(arguments[0]).filename();
    activity.enter(fmt::format("running {} {}", name, arguments.back()));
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
    for (const std::filesystem::path &place : {path, canonical(path)}) {
      const std::string name = place.filename();
      const std::string suffix = name.starts_with("mlir-opt") ? name.substr(std::string_view("mlir-opt").size()) : "";
      if (const auto found = findProgram(place.parent_path() / (tool + suffix)))
        return *found;
    }
    throw CellStop(Status::Unavailable,
                   fmt::format("build {} beside {}: the linked library cannot read its output ({})", tool,
                               path.string(), firstLine(complaint)));
  }

  std::filesystem::path path;
  std::vector<std::string> helpWords;
  Activity activity;
  std::unique_ptr<Toolchain> linked;
};

} // namespace

std::unique_ptr<Toolchain> makeOutsideToolchain(const std::string &mlirOpt, Activity activity) {
  return std::make_unique<OutsideToolchain>(mlirOpt, activity);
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
