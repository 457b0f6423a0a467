#include "drivers/kernels/stablehlo.h"

#include "core/process.h"
#include "core/text.h"
#include "core/user_kernel.h"
#include "drivers/toolchain/context.h"
#include "embedded/stableHloOpt.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <map>
#include <mlir/IR/Builders.h>

namespace ulpscope {
namespace {

/// The status with which stablehlo_opt.py says that there is no jaxlib.
constexpr int lacksJaxlib = 3;

/// The CHLO ops that the passes approximate, with the op or the named function that each is.
const std::map<std::string, std::string> &approximated() {
  static const std::map<std::string, std::string> meanings{
      {"acos", "math.acos"}, {"acosh", "math.acosh"}, {"asin", "math.asin"}, {"asinh", "math.asinh"},
      {"atan", "math.atan"}, {"atanh", "math.atanh"}, {"cosh", "math.cosh"}, {"sinh", "math.sinh"},
      {"tan", "math.tan"},   {"erf", "math.erf"},     {"erfc", "math.erfc"}, {"erf_inv", "erfinv"},
      {"lgamma", "lgamma"},  {"digamma", "digamma"},  {"bessel_i1e", "i1e"}};
  return meanings;
}

/// The passes write these as other ops that mean the same.
bool isRewrittenExactly(const std::string &op) {
  const bool isBroadcast = op.starts_with("broadcast_") && op != "broadcast_zeta" && op != "broadcast_polygamma";
  return isBroadcast || op.starts_with("constant") || op.starts_with("is_") || op == "square" || op == "next_after";
}

class Converter {
public:
  explicit Converter(std::string path) : path(std::move(path)), tool(findProgram("stablehlo-opt")) {}

  /// Prints the generic form, with each op's place in the user's file.
  std::string apply(const std::string &passes, const std::string &text) {
    const std::string pipeline = "builtin.module(" + passes + ")";
    if (!tool && !findProgram("python3"))
      throw lackOfTool("there is no python3");
    const ProgramResult result =
        tool ? runProgram({*tool, "--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo",
                           "--pass-pipeline=" + pipeline},
                          text)
             : runProgram({"python3", "-c", std::string(embedded::stableHloOpt), pipeline}, text);
    if (!tool && result.exitCode() == lacksJaxlib)
      throw lackOfTool(firstLine(result.errors));
    if (!result.succeeded())
      throw UserError("{}: {} cannot read or lower it: {}", path, tool ? "stablehlo-opt" : "jaxlib",
                      trimmed(withOwnName(result.errors, path)));
    name = tool ? "stablehlo-opt " + fileHash(*tool) : firstLine(result.output).substr(std::size("//"));
    std::string quoted;
    llvm::raw_string_ostream stream(quoted);
    llvm::printEscapedString(path, stream);
    return withOwnName(result.output, '"' + quoted + '"');
  }

  std::string name;

private:
  /// Each tool has its own name for standard input.
  static std::string withOwnName(std::string text, const std::string &own) {
    for (const char *input : {R"("-":)", R"("<stdin>":)", "<stdin>:"})
      boost::replace_all(text, input, own + ":");
    return text;
  }

  UserError lackOfTool(const std::string &why) const {
    return UserError("{} is StableHLO, which needs that dialect's own parser: put stablehlo-opt on the PATH, or `pip "
                     "install jaxlib` for the python3 on the PATH ({})",
                     path, why);
  }

  std::string path;
  std::optional<std::filesystem::path> tool;
};

/// The name that a CHLO op has while the passes run, so that none of them decomposes or folds it.
constexpr llvm::StringLiteral hidden = "hidden_chlo";

mlir::Operation *replace(mlir::Operation *op, const std::string &name, mlir::ValueRange operands) {
  mlir::OperationState state(op->getLoc(), name, operands, op->getResultTypes());
  mlir::Operation *replacement = mlir::OpBuilder(op).create(state);
  op->replaceAllUsesWith(replacement);
  op->erase();
  return replacement;
}

void hide(mlir::Operation *op) {
  const std::string name = op->getName().stripDialect().str();
  if (op->getName().getDialectNamespace() != "chlo" || isRewrittenExactly(name))
    return;
  if (op->getNumOperands() == 0 || op->getResultTypes() != mlir::TypeRange(op->getOperand(0).getType()))
    throw UserError("{}: chlo.{} is not elementwise", placeOf(op->getLoc()), name);
  replace(op, hidden.str() + "." + name, op->getOperand(0));
}

/// A function that MLIR has no op for is marked on a `math.cbrt`, which is only read.
void revealAsMeaning(mlir::Operation *op) {
  if (op->getName().getDialectNamespace() != hidden)
    return;
  const std::string name = op->getName().stripDialect().str();
  const std::string meaning = approximated().contains(name) ? approximated().at(name) : "chlo." + name;
  const bool isOfMlir = meaning.starts_with("math.");
  mlir::Operation *revealed = replace(op, isOfMlir ? meaning : "math.cbrt", op->getOperands());
  if (!isOfMlir)
    revealed->setAttr(standsFor, mlir::StringAttr::get(revealed->getContext(), meaning));
}

std::string rewritten(const std::string &generic, const std::string &path, void (*rewrite)(mlir::Operation *)) {
  Context context;
  context.get()->allowUnregisteredDialects();
  context.get()->getOrLoadDialect("math");
  const mlir::OwningOpRef<mlir::ModuleOp> module = context.parse(generic, path);
  if (!module)
    throw UserError("{}: the linked MLIR cannot read what StableHLO's tool has made of it: {}", path,
                    firstLine(context.errors()));
  module.get().walk(rewrite);
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.get().print(stream, mlir::OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return text;
}

} // namespace

bool hasStableHloOps(const std::string &text) {
  return std::ranges::any_of(split(text, "\n"), [](const std::string &line) {
    const std::vector<std::string> parts = words(line.substr(0, line.find("//")), " \t\"");
    const auto isOp = [](const std::string &before, const std::string &word) {
      return before.ends_with('=') && (word.starts_with("stablehlo.") || word.starts_with("chlo."));
    };
    return std::ranges::adjacent_find(parts, isOp) != parts.end();
  });
}

LoweredStableHlo lowerStableHlo(const std::string &text, const std::string &path) {
  const std::string passes = fmt::format("{}", fmt::join(stableHloPasses, ","));
  Converter converter(path);
  LoweredStableHlo lowered{.code = converter.apply(passes, text), .converter = converter.name};
  if (mentions(text, "chlo.")) {
    const std::string withHidden = rewritten(converter.apply("", text), path, hide);
    lowered.meaning = rewritten(converter.apply(passes, withHidden), path, revealAsMeaning);
  }
  return lowered;
}

} // namespace ulpscope
