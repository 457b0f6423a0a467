#include "drivers/toolchain/context.h"

#include "core/text.h"
#include "drivers/toolchain/print_faults.h"

#include <fmt/format.h>
#include <mlir/Dialect/SPIRV/IR/SPIRVDialect.h>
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

Context::Context(Dialects dialects) : dialects(dialects), context(mlir::MLIRContext::Threading::DISABLED) {
  if (dialects == Dialects::All) {
    context.appendDialectRegistry(registry());
  } else {
    context.allowUnregisteredDialects();
    // A memref's memory space cannot be an attribute of an unknown dialect.
    context.loadDialect<mlir::spirv::SPIRVDialect>();
  }
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
      return;
    if (diagnostics.empty())
      firstError = diagnostic.getLocation();
    diagnostics.push_back(placeOf(diagnostic.getLocation()) + ": " + diagnostic.str());
  });
}

mlir::OwningOpRef<mlir::ModuleOp> Context::parse(const std::string &text, const std::string &name) {
  // Ops of a known dialect cannot be verified among those of unknown ones.
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/dialects == Dialects::All);
  return mlir::parseSourceString<mlir::ModuleOp>(text, config, name);
}

std::string Context::errors() const { return joined(diagnostics, "\n"); }

std::string placeOf(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  return place ? fmt::format("{}:{}:{}", place.getFilename().str(), place.getLine(), place.getColumn()) : "kernel";
}

std::string printedWithPlaces(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream, mlir::OpPrintingFlags().useLocalScope().enableDebugInfo());
  return text;
}

std::string printed(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // In its own scope, so that an inner op needs no alias from its module.
  op->print(stream, op->getParentOp() != nullptr ? mlir::OpPrintingFlags().useLocalScope() : mlir::OpPrintingFlags());
  return readableAgain(std::move(text));
}

} // namespace ulpscope
