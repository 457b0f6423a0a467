#include "drivers/mlir/context.h"

#include "core/text.h"

#include <fmt/format.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Target/LLVMIR/Dialect/All.h>

namespace ulpscope {
namespace {

const mlir::DialectRegistry &registry() {
  static const mlir::DialectRegistry all = [] {
    mlir::DialectRegistry dialects;
    mlir::registerAllDialects(dialects);
    mlir::registerAllExtensions(dialects);
    mlir::registerAllToLLVMIRTranslations(dialects);
    return dialects;
  }();
  return all;
}

} // namespace

Context::Context() : context(registry(), mlir::MLIRContext::Threading::DISABLED) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      diagnostics.push_back(placeOf(diagnostic.getLocation()) + ": " + diagnostic.str());
  });
}

mlir::OwningOpRef<mlir::ModuleOp> Context::parse(const std::string &text, const std::string &name) {
  return mlir::parseSourceString<mlir::ModuleOp>(text, &context, name);
}

std::string Context::errors() const { return joined(diagnostics, "\n"); }

std::string placeOf(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  return place ? fmt::format("{}:{}:{}", place.getFilename().str(), place.getLine(), place.getColumn()) : "kernel";
}

std::string printed(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream);
  return text;
}

} // namespace ulpscope
