#include "drivers/kernels/kernel_file.h"

#include "core/error.h"
#include "core/text.h"

#include <map>
#include <mlir/IR/SymbolTable.h>
#include <regex>
#include <set>
#include <span>

namespace ulpscope {
namespace {

using mlir::func::FuncOp;
using Module = mlir::OwningOpRef<mlir::ModuleOp>;

/// Between the lines `// -----`. Each has as many line breaks before it as in the file.
std::vector<std::string> partsOf(const std::vector<std::string> &lines) {
  std::vector<std::string> parts(1);
  for (size_t line = 0; line < lines.size(); ++line) {
    if (trimmed(lines[line]) == "// -----")
      parts.emplace_back(line + 1, '\n');
    else
      parts.back() += lines[line] + "\n";
  }
  return parts;
}

/// The parser's errors, after the name of any dialect on the first one's line that is not linked.
std::string complaintOf(Context &context, const std::vector<std::string> &lines) {
  static const std::regex dialectName(R"((?:^|[\s!#"(<])([a-z][a-z0-9_]*)\.[a-zA-Z])");
  constexpr size_t mostSearched = 1000;
  mlir::LocationAttr location = context.firstErrorPlace();
  const auto place = location ? location.findInstanceOf<mlir::FileLineColLoc>() : nullptr;
  if (!place || place.getLine() == 0 || place.getLine() > lines.size())
    return context.errors();
  const std::string line = lines[place.getLine() - 1].substr(0, mostSearched);
  for (std::sregex_iterator each(line.begin(), line.end(), dialectName); each != std::sregex_iterator(); ++each)
    if (context.get()->getOrLoadDialect((*each)[1].str()) == nullptr)
      return fmt::format("{}: {}", placeOf(place), adviceOnDialect((*each)[1]));
  return context.errors();
}

struct ParsedFile {
  std::vector<Module> modules;
  /// Of each part that cannot be read.
  std::vector<std::string> complaints;
};

ParsedFile parseFile(Context &context, const std::string &text, const std::string &path) {
  const std::vector<std::string> lines = split(text, "\n");
  ParsedFile file;
  if (Module whole = context.parse(text, path)) {
    file.modules.push_back(std::move(whole));
    return file;
  }
  for (const std::string &part : partsOf(lines)) {
    context.forgetErrors();
    if (Module module = context.parse(part, path))
      file.modules.push_back(std::move(module));
    else
      file.complaints.push_back(complaintOf(context, lines));
  }
  return file;
}

unsigned lineOf(FuncOp function) {
  const auto place = function.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  return place ? place.getLine() : 0;
}

bool hasMathOrFloatArith(FuncOp function) {
  const auto computes = [](mlir::Operation *op) {
    const std::string name = op->getName().getStringRef().str();
    const bool isFloatArith = name.starts_with("arith.") && (name.ends_with('f') || mentions(name, "fp"));
    return name.starts_with("math.") || name.starts_with("complex.") || isFloatArith ? mlir::WalkResult::interrupt()
                                                                                     : mlir::WalkResult::advance();
  };
  return function.walk(computes).wasInterrupted();
}

/// Those with operands that no other such function calls. Without any, those that compute by themselves.
std::vector<FuncOp> entriesAmong(const std::vector<FuncOp> &functions) {
  std::set<mlir::Operation *> helpers;
  for (FuncOp function : functions)
    if (function.getNumArguments() != 0)
      function.walk([&](mlir::func::CallOp call) {
        mlir::Operation *callee = mlir::SymbolTable::lookupNearestSymbolFrom(call, call.getCalleeAttr());
        if (callee != function)
          helpers.insert(callee);
      });
  std::vector<FuncOp> entries;
  std::ranges::copy_if(functions, std::back_inserter(entries),
                       [&](FuncOp function) { return function.getNumArguments() != 0 && !helpers.contains(function); });
  if (entries.empty())
    std::ranges::copy_if(functions, std::back_inserter(entries), hasMathOrFloatArith);
  return entries;
}

std::string listText(const std::vector<FuncOp> &functions) {
  constexpr size_t mostShown = 40;
  std::vector<std::string> names;
  for (FuncOp function : std::span(functions).first(std::min(functions.size(), mostShown))) {
    const auto isNamesake = [&](FuncOp other) { return other.getName() == function.getName(); };
    const bool needsLine = std::ranges::count_if(functions, isNamesake) > 1;
    names.push_back(function.getName().str() + (needsLine ? fmt::format(":{}", lineOf(function)) : ""));
  }
  if (functions.size() > mostShown)
    names.push_back(fmt::format("and {} more", functions.size() - mostShown));
  return joined(names, ", ");
}

std::vector<FuncOp> functionsIn(const ParsedFile &file) {
  std::vector<FuncOp> functions;
  for (const Module &module : file.modules)
    module.get().walk([&](FuncOp function) {
      if (!function.isExternal())
        functions.push_back(function);
    });
  return functions;
}

FuncOp chooseFunction(const ParsedFile &file, const std::string &path, const std::string &name) {
  const std::vector<FuncOp> functions = functionsIn(file);
  std::vector<FuncOp> chosen = name.empty() ? entriesAmong(functions) : std::vector<FuncOp>();
  for (FuncOp function : functions)
    if (name == function.getName() || name == fmt::format("{}:{}", function.getName().str(), lineOf(function)))
      chosen.push_back(function);
  // A part that cannot be read may hold the one that was meant.
  if (chosen.size() == 1 && (!name.empty() || file.complaints.empty()))
    return chosen[0];
  const std::string unread = file.complaints.empty() ? "" : file.complaints[0];
  if (functions.empty() && !unread.empty())
    throw UserError("{}", unread);
  if (functions.empty())
    throw UserError("{}:1: it has no func.func with a body", path);
  if (name.empty() && chosen.empty())
    throw UserError("{}:1: none of its functions takes operands; `ulpscope check {}` runs a whole program", path,
                    shellQuoted(path));
  const std::string others =
      unread.empty() ? ""
                     : fmt::format("\n{} of it cannot be read: {}", counted(file.complaints.size(), "part"), unread);
  if (chosen.empty())
    throw UserError("{} has no function {}; it has {}{}", path, name, listText(functions), others);
  throw UserError("{}:{}: choose a function with --func: {}{}", path, lineOf(chosen[0]), listText(chosen), others);
}

OwnedFunction ownedCopyOf(FuncOp function) {
  mlir::Operation *parent = function->getParentOp();
  OwnedFunction owned{.module = mlir::ModuleOp::create(parent->getLoc())};
  owned.module.get()->setDiscardableAttrs(parent->getDiscardableAttrDictionary());
  // Of a gpu.module, only the plain functions can stand in another.
  for (mlir::Operation &op : parent->getRegion(0).front())
    if (mlir::isa<mlir::ModuleOp>(parent) ? mlir::isa<mlir::SymbolOpInterface>(op) : mlir::isa<FuncOp>(op))
      owned.module->push_back(op.clone());
  owned.function = owned.module->lookupSymbol<FuncOp>(function.getName());
  return owned;
}

} // namespace

OwnedFunction OwnedFunction::clone() const {
  OwnedFunction copy{.module = module.get().clone()};
  copy.function = copy.module->lookupSymbol<FuncOp>(FuncOp(function).getName());
  return copy;
}

void OwnedFunction::prune() {
  const mlir::SymbolTable table(*module);
  std::set<mlir::Operation *> needed{function};
  for (std::vector<mlir::Operation *> open{function}; !open.empty();) {
    mlir::Operation *user = open.back();
    open.pop_back();
    user->walk([&](mlir::Operation *op) {
      op->getAttrDictionary().walk([&](mlir::SymbolRefAttr reference) {
        mlir::Operation *used = table.lookup(reference.getRootReference());
        if (used != nullptr && needed.insert(used).second)
          open.push_back(used);
      });
    });
  }
  for (mlir::Operation &op : llvm::make_early_inc_range(llvm::reverse(*module->getBody())))
    if (!needed.contains(&op) && op.use_empty())
      op.erase();
}

void OwnedFunction::rename(const std::string &name) {
  mlir::SymbolTable table(*module);
  mlir::Operation *other = table.lookup(name);
  if (other != nullptr && other != function)
    ensure(mlir::succeeded(table.rename(other, name + "_of_user")), "a helper can be renamed");
  if (other != function)
    ensure(mlir::succeeded(table.rename(function, name)), "a kernel can be renamed");
  function.setPublic();
}

OwnedFunction findFunction(Context &context, const std::string &text, const std::string &path,
                           const std::string &name) {
  // Other functions, and attributes, may well be of other dialects.
  context.get()->allowUnregisteredDialects();
  const ParsedFile file = parseFile(context, text, path);
  return ownedCopyOf(chooseFunction(file, path, name.substr(name.starts_with('@') ? 1 : 0)));
}

OwnedFunction findEntry(Context &context, const std::string &text, const std::string &path, const std::string &name) {
  context.get()->allowUnregisteredDialects();
  const ParsedFile file = parseFile(context, text, path);
  const std::vector<FuncOp> functions = functionsIn(file);
  const auto has = [&](const char *usual) {
    return std::ranges::count(functions, usual, [](FuncOp each) { return each.getName(); }) != 0;
  };
  std::string chosen = name.substr(name.starts_with('@') ? 1 : 0);
  if (chosen.empty())
    chosen = has("main") || !has("entry") ? "main" : "entry";
  FuncOp function = chooseFunction(file, path, chosen);
  if (function.getNumArguments() != 0)
    throw UserError("{}: @{} takes operands, so it is no whole program; `ulpscope run --kernel` measures it",
                    placeOf(function.getLoc()), chosen);
  return ownedCopyOf(function);
}

void requireLinkedOps(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    if (!op->isRegistered())
      throw UserError("{}: {}", placeOf(op->getLoc()), adviceOnDialect(op->getName().getDialectNamespace().str()));
  });
}

std::string adviceOnDialect(const std::string &dialect) {
  if (dialect == "stablehlo" || dialect == "chlo")
    return "StableHLO's own passes do not take this op to Linalg";
  static const std::map<std::string, std::string> commands{
      {"mhlo", "mlir-hlo-opt --hlo-legalize-to-linalg"},
      {"torch", "torch-mlir-opt --torch-backend-to-linalg-on-tensors-backend-pipeline"}};
  const std::string how = commands.contains(dialect) ? "`" + commands.at(dialect) + "`" : "its own tools";
  return fmt::format("the dialect {} is not linked into ulpscope: lower it to func, linalg, arith and math with {}, "
                     "and give that file",
                     dialect, how);
}

} // namespace ulpscope
