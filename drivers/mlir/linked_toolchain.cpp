#include "drivers/mlir/linked_toolchain.h"

#include "core/activity.h"
#include "core/error.h"
#include "core/text.h"
#include "drivers/mlir/context.h"
#include "drivers/mlir/own_passes.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <mlir/Dialect/SPIRV/IR/SPIRVOps.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Target/LLVMIR/Export.h>
#include <mlir/Target/SPIRV/Serialization.h>

namespace ulpscope {
namespace {

mlir::OwningOpRef<mlir::ModuleOp> parseOrFail(Context &context, const std::string &text) {
  auto module = context.parse(text);
  if (!module)
    throw PassFailure(context.errors());
  return module;
}

class LinkedToolchain : public Toolchain {
public:
  LinkedToolchain() {
    mlir::registerAllPasses();
    registerOwnPasses();
  }

  bool hasPass(std::string_view name) override { return mlir::PassInfo::lookup(name) != nullptr; }

  void apply(const std::string &pipeline, std::string &ir) override {
    activity()->enter("running " + pipeline);
    if (!pipeline.empty())
      history.passes.push_back(pipeline);
    Context context;
    std::string complaint;
    llvm::raw_string_ostream stream(complaint);
    auto parsed = mlir::parsePassPipeline(anchored(pipeline), stream);
    if (mlir::failed(parsed))
      throw PassFailure(trimmed(complaint));
    mlir::PassManager passes(context.get());
    static_cast<mlir::OpPassManager &>(passes) = std::move(parsed).value_or(mlir::OpPassManager());
    const auto op = parseOrFail(context, ir);
    if (mlir::failed(passes.run(*op)))
      throw PassFailure(context.errors());
    ir = printed(*op);
  }

  std::string translate(const std::string &ir) override {
    activity()->enter("translating to LLVM IR");
    Context context;
    // math-extend-to-supported-types leaves attributes of other dialects on LLVM ops.
    context.get()->allowUnregisteredDialects();
    llvm::LLVMContext llvmContext;
    const auto translated = mlir::translateModuleToLLVMIR(*parseOrFail(context, ir), llvmContext, "kernel");
    if (!translated)
      throw PassFailure(context.errors());
    std::string text;
    llvm::raw_string_ostream(text) << *translated;
    return text;
  }

  std::string serialise(const std::string &ir) override {
    activity()->enter("serialising SPIR-V");
    Context context;
    llvm::SmallVector<uint32_t> binary;
    bool done = false;
    parseOrFail(context, ir)->walk([&](mlir::spirv::ModuleOp module) {
      done = mlir::succeeded(mlir::spirv::serialize(module, binary));
    });
    if (!done)
      throw PassFailure("the SPIR-V cannot be serialised: " + context.errors());
    return {reinterpret_cast<const char *>(binary.data()), binary.size_in_bytes()};
  }

  std::string compileTooNew(const std::string & /*llvmIr*/, const std::string &complaint,
                            const CellOptions & /*options*/) override {
    throw CellStop(Status::Failed, "invalid LLVM IR: " + complaint);
  }
};

} // namespace

std::unique_ptr<Toolchain> makeLinkedToolchain() { return std::make_unique<LinkedToolchain>(); }

std::vector<std::string> linkedMathOps() {
  Context context;
  context.get()->getOrLoadDialect("math");
  std::vector<std::string> names;
  for (const mlir::RegisteredOperationName op : context.get()->getRegisteredOperations())
    if (op.getDialectNamespace() == "math")
      names.push_back(op.stripDialect().str());
  return names;
}

} // namespace ulpscope
