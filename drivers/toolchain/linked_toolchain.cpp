#include "drivers/toolchain/linked_toolchain.h"

#include "core/activity.h"
#include "core/error.h"
#include "core/text.h"
#include "drivers/toolchain/context.h"
#include "drivers/toolchain/inspection.h"
#include "drivers/toolchain/ir_facts.h"
#include "drivers/toolchain/own_passes.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <mlir/Dialect/SPIRV/IR/SPIRVOps.h>
#include <mlir/IR/Verifier.h>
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

/// The op at which a pass reported its error, unless it went on and left invalid IR.
std::optional<OpUse> refusedOp(const Context &context, mlir::ModuleOp module, const Ir &input) {
  mlir::LocationAttr location = context.firstErrorPlace();
  const auto place = location ? location.findInstanceOf<mlir::FileLineColLoc>() : nullptr;
  if (!place || mlir::failed(mlir::verify(module)))
    return std::nullopt;
  return opAt(input, place.getLine(), place.getColumn());
}

void addPasses(const std::string &pipeline, mlir::OpPassManager &passes, std::set<std::string> &rewritten) {
  if (std::unique_ptr<mlir::Pass> own = makeOwnPass(pipeline, &rewritten)) {
    passes.addPass(std::move(own));
    return;
  }
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  auto parsed = mlir::parsePassPipeline(anchored(pipeline), stream);
  if (mlir::failed(parsed))
    throw PassFailure(trimmed(complaint));
  passes = std::move(parsed).value_or(mlir::OpPassManager());
}

/// Whether its text said where its ops come from, as only that of `explain` does.
bool hasOwnPlaces(mlir::ModuleOp module) {
  const auto isPlaced = [](mlir::Operation &op) { return split(placeOf(op.getLoc()), ":")[0] != "kernel"; };
  return llvm::any_of(*module.getBody(), isPlaced);
}

class LinkedToolchain : public Toolchain {
public:
  explicit LinkedToolchain(Activity activity) : activity(activity) {
    mlir::registerAllPasses();
    registerOwnPasses();
  }

  std::string program() const override { return ""; }

  bool hasPass(std::string_view name) override { return mlir::PassInfo::lookup(name) != nullptr; }

  Ir apply(const std::string &pipeline, const Ir &ir) override {
    activity.enter("running " + pipeline);
    Context context;
    // A user's kernel may have attributes of a front end.
    context.get()->allowUnregisteredDialects();
    Ir result;
    mlir::PassManager passes(context.get());
    addPasses(pipeline, passes, result.rewritten);
    const auto module = parseOrFail(context, ir.text);
    const bool hasPlaces = hasOwnPlaces(*module);
    if (mlir::failed(passes.run(*module))) {
      const std::string errors = context.errors();
      throw PassFailure(errors, refusedOp(context, *module, ir));
    }
    result.text = hasPlaces ? printedWithPlaces(*module) : printed(*module);
    result.ops = usesIn(*module);
    return result;
  }

  std::string translate(const std::string &ir) override {
    activity.enter("translating to LLVM IR");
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

  std::string serialise(const Ir &ir) override {
    activity.enter("serialising SPIR-V");
    Context context;
    llvm::SmallVector<uint32_t> binary;
    bool done = false;
    parseOrFail(context, ir.text)->walk([&](mlir::spirv::ModuleOp module) {
      done = mlir::succeeded(mlir::spirv::serialize(module, binary));
    });
    if (!done)
      throw PassFailure("the SPIR-V cannot be serialised: " + context.errors());
    return {reinterpret_cast<const char *>(binary.data()), binary.size_in_bytes()};
  }

  std::string compileTooNew(const std::string & /*llvmIr*/, const std::string &complaint, int /*optLevel*/,
                            const std::string & /*cpu*/) override {
    throw CellStop(Status::Failed, "invalid LLVM IR: " + complaint);
  }

private:
  Activity activity;
};

} // namespace

std::unique_ptr<Toolchain> makeLinkedToolchain(Activity activity) {
  return std::make_unique<LinkedToolchain>(activity);
}

std::vector<std::string> linkedOpsOf(const std::string &dialect) {
  Context context;
  context.get()->getOrLoadDialect(dialect);
  std::vector<std::string> names;
  for (const mlir::RegisteredOperationName op : context.get()->getRegisteredOperations())
    if (op.getDialectNamespace() == dialect)
      names.push_back(op.stripDialect().str());
  return names;
}

} // namespace ulpscope
