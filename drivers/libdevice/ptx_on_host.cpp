#include "drivers/libdevice/ptx_on_host.h"

#include "drivers/libdevice/ptx_translator.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/sweep_loop.h"
#include "drivers/llvm/tracer.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace ulpscope {
namespace {

/// Makes values of the registers. A module that is too long before it is optimised is not vectorised.
void shorten(llvm::Function &function) {
  llvm::removeUnreachableBlocks(function);
  std::vector<llvm::AllocaInst *> slots;
  for (llvm::Instruction &instruction : function.getEntryBlock())
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction); slot != nullptr && llvm::isAllocaPromotable(slot))
      slots.push_back(slot);
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(slots, dominators);
  for (llvm::BasicBlock &block : function)
    llvm::SimplifyInstructionsInBlock(&block);
}

/// Defines `@thread`, which launches the entry for one thread, on the buffers that it is given.
void defineThread(llvm::Function &entry, size_t arity, PtxTracer *tracer) {
  llvm::IRBuilder<> builder(entry.getContext());
  const std::vector<llvm::Type *> pointers(arity + 1, builder.getPtrTy());
  auto *type = llvm::FunctionType::get(builder.getVoidTy(), pointers, /*isVarArg=*/false);
  auto *thread = llvm::Function::Create(type, llvm::Function::InternalLinkage, "thread", entry.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(entry.getContext(), "", thread));
  std::vector<llvm::Value *> parameters;
  const auto pass = [&](llvm::Value *word) {
    builder.CreateStore(word, parameters.emplace_back(newSlot(builder, builder.getInt64Ty())));
  };
  for (llvm::Argument &buffer : thread->args())
    pass(builder.CreatePtrToInt(&buffer, builder.getInt64Ty()));
  pass(builder.getInt64(1));
  if (tracer != nullptr) {
    for (unsigned i = 0; i < arity; ++i)
      tracer->watchOperand(builder, i, thread->getArg(i));
    tracer->watchResults(builder, thread->getArg(arity));
  }
  builder.CreateCall(&entry, parameters);
  builder.CreateRetVoid();
}

std::unique_ptr<Kernel> compileWith(Build &build, const std::string &ptx, PtxTracer *tracer) {
  build.activity().enter("translating PTX");
  const PtxModule parsed = parsePtx(ptx);
  llvm::LLVMContext context;
  llvm::Module module("", context);
  llvm::IRBuilder<> builder(context);
  PtxVariables variables(builder);
  for (const PtxVariable &variable : parsed.variables)
    variables.declareInModule(variable, module);
  std::map<std::string, llvm::Function *> functions;
  for (const PtxFunction &function : parsed.functions)
    functions[function.name] = declarePtxFunction(function, module);
  HostNeeds needs;
  for (const PtxFunction &function : parsed.functions) {
    definePtxFunction(function, *functions.at(function.name), variables, needs, tracer);
    shorten(*functions.at(function.name));
  }
  defineThread(*functions.at("sweep"), build.source.signature.arity(), tracer);
  return compileTranslation(build, llvmText(module) + hostLoopOfThreads(build.source), needs);
}

} // namespace

std::unique_ptr<Kernel> compilePtxForHost(Build &build, const std::string &ptx) {
  return compileWith(build, ptx, nullptr);
}

Recording tracePtx(Build &build, const std::string &ptx, const Input &input) {
  PtxTracer tracer(build.source, input);
  build.cell.code.optLevel = 0;
  const Bits got = runTraced(*compileWith(build, ptx, &tracer), build.source, input, tracer.steps);
  return tracer.finish(got, build.source.storedPart());
}

} // namespace ulpscope
