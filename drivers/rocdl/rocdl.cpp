#include "drivers/rocdl/rocdl.h"

#include "core/text.h"
#include "drivers/compile/gpu_module.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/pair_values.h"
#include "drivers/llvm/sweep_loop.h"
#include "drivers/llvm/tracer.h"
#include "drivers/rocdl/gcn_on_host.h"
#include "drivers/rocdl/gcn_trace.h"
#include "drivers/rocdl/register_words.h"
#include "drivers/toolchain/installation.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

constexpr const char *chipset = "gfx1030";
/// The function that the GPU runs, which has the kernel's operands and results in registers.
constexpr const char *entry = "lane";
/// More would be passed in memory.
constexpr size_t mostWords = 31;

/// The library, and then its switches as `clang` sets them for HIP.
std::vector<std::string> bitcodeFiles(const Code &code) {
  const auto folder = findRocmBitcode();
  if (!folder)
    throw CellStop(Status::Unavailable,
                   "ocml.bc was not found: install conda-forge's rocm-device-libs, or ROCm and set ROCM_PATH");
  std::vector<std::string> files;
  for (const char *name : {"ocml.bc", code.ftz ? "oclc_daz_opt_on.bc" : "oclc_daz_opt_off.bc",
                           "oclc_finite_only_off.bc", "oclc_unsafe_math_off.bc", "oclc_correctly_rounded_sqrt_on.bc",
                           "oclc_wavefrontsize64_off.bc", "oclc_isa_version_1030.bc"})
    if (exists(*folder / name))
      files.push_back(*folder / name);
  return files;
}

void addEntry(llvm::Module &module) {
  llvm::Function *kernel = module.getFunction("kernel");
  llvm::IRBuilder<> builder(module.getContext());
  size_t operandWords = 0;
  for (llvm::Type *type : kernel->getFunctionType()->params())
    operandWords += wordsIn(type);
  const size_t resultWords = wordsIn(kernel->getReturnType());
  if (std::max(operandWords, resultWords) > mostWords)
    throw CellStop(Status::Unavailable,
                   fmt::format("the host runs AMD's code only for vectors that fit in {} registers", mostWords));
  auto *type = llvm::FunctionType::get(llvm::ArrayType::get(builder.getInt32Ty(), resultWords),
                                       std::vector<llvm::Type *>(operandWords, builder.getInt32Ty()), false);
  auto *function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, entry, module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  Words words;
  for (llvm::Argument &argument : function->args())
    words.emplace_back(builder, &argument);
  std::vector<llvm::Value *> arguments;
  for (llvm::Type *operand : kernel->getFunctionType()->params())
    arguments.push_back(takeValue(words, operand).get());
  appendWords(words, Expr(builder, builder.CreateCall(kernel, arguments)));
  llvm::Value *result = llvm::PoisonValue::get(type->getReturnType());
  for (unsigned i = 0; i < resultWords; ++i)
    result = builder.CreateInsertValue(result, words[i].get(), i);
  builder.CreateRet(result);
}

/// The library leaves the mode to its caller.
void setDenormalMode(llvm::Module &module, bool flushes) {
  for (llvm::Function &function : module) {
    function.removeFnAttr("denormal-fp-math");
    if (flushes)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

/// Spoils the module.
std::string assemblyOf(Build &build, llvm::Module &module) {
  const Code &code = build.cell.code;
  // At level 0 every value would pass through memory.
  const int optLevel = std::max(code.optLevel, 1);
  const auto machine = makeMachine("amdgcn-amd-amdhsa", chipset, "", optLevel);
  // As MLIR's own serialiser has it. The library's `fmuladd`s are then fused.
  machine->Options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  passPairsAsVectors(module);
  addEntry(module);
  build.activity().enter("linking ocml");
  for (const std::string &file : bitcodeFiles(code))
    linkBitcode(module, *machine, file);
  setDenormalMode(module, code.ftz);
  build.activity().enter("optimising with LLVM");
  optimise(module, *machine, optLevel, entry);
  for (const llvm::Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
      throw CellStop(Status::Failed, "the kernel calls " + function.getName().str() + ", which this ocml lacks");
  build.activity().enter("generating code with LLVM");
  return emit(module, *machine, llvm::CodeGenFileType::AssemblyFile);
}

} // namespace

Ir lowerToRocdl(Build &build) {
  return lowerGpuModule(build, fmt::format("convert-gpu-to-rocdl{{chipset={}}}", chipset));
}

std::string gcnFor(Build &build) {
  llvm::LLVMContext context;
  const std::string assembly = assemblyOf(build, *parseLlvm(llvmIrOfGpuModule(build, lowerToRocdl(build)), context));
  return assembly.substr(0, assembly.find(".Lfunc_end"));
}

namespace {

std::unique_ptr<Kernel> compileWith(Build &build, GcnTracer *tracer) {
  llvm::LLVMContext context;
  const auto module = parseLlvm(llvmIrOfGpuModule(build, lowerToRocdl(build)), context);
  llvm::FunctionType *type = module->getFunction("kernel")->getFunctionType();
  const std::string assembly = assemblyOf(build, *module);
  build.activity().enter("translating AMD's instructions");
  const GcnOnHost translated = defineGcnOnHost(assembly, *type, build.cell.code.ftz, tracer);
  return compileTranslation(build, translated.llvmIr + hostSweepLoop(build.source), translated.needs);
}

} // namespace

std::unique_ptr<Kernel> compileRocdlForHost(Build &build) { return compileWith(build, nullptr); }

Recording traceRocdl(Build &build, const Input &input) {
  if (build.source.width != 0)
    throw CellStop(Status::Unsupported, "explain follows AMD's instructions only for a scalar");
  const Signature &signature = build.cell.signature;
  GcnTracer tracer(signature, input);
  const Bits got = runTraced(*compileWith(build, &tracer), build.source, input, tracer.steps);
  return markRoundersOf(
      tracer.finish(*signature.result, got, build.source.resultIndex * (signature.result->width == 64 ? 2 : 1)));
}

DeviceFacts describeRocdlHost(Compiler & /*compiler*/, const Cell &cell) {
  return {.environment = {{"ocml_hash", fileHash(bitcodeFiles(cell.code).at(0))}},
          .detail = fmt::format("ocml's code for {}, on the CPU", chipset)};
}

} // namespace ulpscope
