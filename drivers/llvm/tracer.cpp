#include "drivers/llvm/tracer.h"

#include "core/columns.h"
#include "core/text.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/host_calls.h"
#include "drivers/llvm/pair_values.h"
#include "oracles/ops/complex_ops.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace ulpscope {
namespace {

RecordedStep::Kind kindOf(const llvm::Instruction &instruction) {
  using namespace llvm;
  if (isa<PHINode, InsertElementInst, ExtractElementInst, ShuffleVectorInst, FreezeInst, ExtractValueInst, ReturnInst>(
          instruction))
    return RecordedStep::Kind::Copy;
  return isa<SelectInst>(instruction) ? RecordedStep::Kind::Selection : RecordedStep::Kind::Operation;
}

/// Where its value can first be read.
llvm::BasicBlock::iterator placeAfter(llvm::Instruction &instruction) {
  if (instruction.isTerminator())
    return instruction.getIterator();
  return instruction.getInsertionPointAfterDef().value_or(instruction.getIterator());
}

/// MLIR's name for one of LLVM's instructions or intrinsics.
std::string mnemonicOf(const std::string &name) {
  static const std::map<std::string, std::string> renamed{
      {"fabs", "absf"},        {"pow", "powf"},         {"powi", "fpowi"},     {"fmuladd", "fma"},
      {"fadd", "addf"},        {"fsub", "subf"},        {"fmul", "mulf"},      {"fdiv", "divf"},
      {"frem", "remf"},        {"fneg", "negf"},        {"fpext", "extf"},     {"fptrunc", "truncf"},
      {"maximum", "maximumf"}, {"minimum", "minimumf"}, {"maxnum", "maxnumf"}, {"minnum", "minnumf"},
      {"is", "is.fpclass"}};
  return renamed.contains(name) ? renamed.at(name) : name;
}

/// "exp" for `llvm.exp.f32` and for `expf`. For a complex function, the step that gives this part.
std::string operationOf(const llvm::CallInst &call, const Format &type, size_t part = 0) {
  std::string name = call.getCalledOperand()->getName().str();
  if (name.starts_with("llvm."))
    name = split(name, ".")[1];
  else if (type.name == "f32" && name.ends_with('f'))
    name.pop_back();
  const Op *complex = complexOpNamed(name);
  return complex != nullptr ? stepNameOf(*complex->complex, part) : mnemonicOf(name);
}

/// With both parts in the place of each pair.
std::vector<llvm::Value *> partsOf(const std::vector<llvm::Value *> &values) {
  std::vector<llvm::Value *> parts;
  for (llvm::Value *value : values) {
    if (value != nullptr && isPair(*value->getType()))
      parts.insert(parts.end(), {llvm::FindInsertedValue(value, 0), llvm::FindInsertedValue(value, 1)});
    else
      parts.push_back(value);
  }
  return parts;
}

class Tracer {
public:
  Tracer(llvm::Function &kernel, size_t resultIndex) : slots(kernel.getParent()) {
    for (size_t round = 0; round < 64 && inlineOneCall(kernel);)
      ++round;
    splitPairs(kernel);
    for (const llvm::Instruction &instruction : llvm::instructions(kernel))
      if (instruction.getDebugLoc())
        lines[&instruction] = instruction.getDebugLoc().getLine();
    llvm::StripDebugInfo(*kernel.getParent());
    slots.incorporateFunction(kernel);
    std::vector<std::pair<llvm::Value *, llvm::BasicBlock::iterator>> probes;
    for (llvm::Argument &argument : kernel.args())
      probes.emplace_back(&argument, kernel.getEntryBlock().begin());
    for (llvm::Instruction &instruction : llvm::instructions(kernel))
      if (formatOf(instruction) != nullptr || llvm::isa<llvm::ReturnInst>(instruction))
        probes.emplace_back(&instruction, placeAfter(instruction));
    // All are described before any probe renumbers the values.
    for (const auto &[value, place] : probes)
      describe(*value, resultIndex);
    for (const auto &[value, place] : probes)
      addProbe(*value, place, resultIndex);
  }

  Recording steps;

private:
  static bool inlineOneCall(llvm::Function &kernel) {
    for (llvm::Instruction &instruction : llvm::instructions(kernel)) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      llvm::InlineFunctionInfo info;
      if (call != nullptr && llvm::InlineFunction(*call, info).isSuccess())
        return true;
    }
    return false;
  }

  size_t siteOf(llvm::Value &value) {
    const auto [entry, isNew] = siteIndex.try_emplace(&value, sites.size());
    if (!isNew)
      return entry->second;
    RecordedStep &site =
        sites.emplace_back(RecordedStep{.kind = RecordedStep::Kind::Argument, .type = formatOf(value)});
    if (auto *constant = llvm::dyn_cast<llvm::Constant>(&value); constant != nullptr && site.type != nullptr) {
      const llvm::Constant *first = value.getType()->isVectorTy() ? constant->getAggregateElement(0U) : constant;
      site.kind = RecordedStep::Kind::Constant;
      if (const auto *real = llvm::dyn_cast_or_null<llvm::ConstantFP>(first))
        site.bits = real->getValue().bitcastToAPInt().getZExtValue();
      else if (const auto *integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(first))
        site.bits = integer->getZExtValue();
    }
    return entry->second;
  }

  /// Returns its operands. A part of what a call gives stands for that call.
  std::vector<llvm::Value *> describePart(llvm::ExtractValueInst &part, RecordedStep &site) {
    auto *call = llvm::dyn_cast<llvm::CallInst>(part.getAggregateOperand());
    if (call == nullptr)
      return {llvm::FindInsertedValue(part.getAggregateOperand(), part.getIndices())};
    std::string text;
    llvm::raw_string_ostream stream(text);
    call->print(stream, slots);
    site.text = trimmed(text) + "; " + site.text;
    site.kind = RecordedStep::Kind::Operation;
    if (call->getIntrinsicID() == llvm::Intrinsic::sincos)
      site.operation = part.getIndices()[0] == 0 ? "sin" : "cos";
    else if (isPair(*call->getType()))
      site.operation = operationOf(*call, *site.type, part.getIndices()[0]);
    return {call->arg_begin(), call->arg_end()};
  }

  void describe(llvm::Value &value, size_t resultIndex) {
    RecordedStep site{.kind = RecordedStep::Kind::Argument, .type = formatOf(value)};
    llvm::raw_string_ostream stream(site.text);
    value.print(stream, slots);
    site.text = trimmed(site.text);
    site.line = lines[&value];
    std::vector<llvm::Value *> operands;
    if (auto *instruction = llvm::dyn_cast<llvm::Instruction>(&value)) {
      site.kind = kindOf(*instruction);
      site.operation = mnemonicOf(instruction->getOpcodeName());
      operands.assign(instruction->op_begin(), instruction->op_end());
    }
    if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&value))
      site.operation = operationOf(*call, *site.type);
    if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&value))
      site.operation = (comparison->isFPPredicate() ? "cmpf " : "cmpi ") +
                       llvm::CmpInst::getPredicateName(comparison->getPredicate()).str();
    if (auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(&value))
      operands = describePart(*part, site);
    if (llvm::isa<llvm::ReturnInst>(value) && operands[0]->getType()->isStructTy())
      operands = {llvm::FindInsertedValue(operands[0], resultIndex)};
    for (llvm::Value *operand : partsOf(operands))
      if (operand != nullptr && formatOf(*operand) != nullptr)
        site.operands.push_back(siteOf(*operand));
    const size_t index = siteOf(value);
    sites[index] = site;
  }

  void addProbe(llvm::Value &value, llvm::BasicBlock::iterator place, size_t resultIndex) {
    llvm::IRBuilder<> builder(place->getParent(), place);
    llvm::Value *seen = &value;
    if (auto *exit = llvm::dyn_cast<llvm::ReturnInst>(&value))
      seen = exit->getReturnValue();
    if (seen->getType()->isStructTy())
      seen = builder.CreateExtractValue(seen, resultIndex);
    sites[siteOf(value)].type = formatOf(*seen);
    if (seen->getType()->isVectorTy())
      seen = builder.CreateExtractElement(seen, uint64_t{0});
    callBack(builder, &Tracer::record, this, {builder.getInt64(siteOf(value)), bitsOf(builder, seen)});
  }

  static void record(Tracer *tracer, uint64_t site, Bits bits) {
    if (tracer->steps.size() < mostTracedSteps)
      tracer->append(site, bits);
  }

  void append(size_t site, Bits bits) {
    RecordedStep step = sites[site];
    step.bits = bits;
    step.operands.clear();
    for (const size_t operand : sites[site].operands) {
      if (sites[operand].kind == RecordedStep::Kind::Constant && !latest.contains(operand))
        append(operand, sites[operand].bits);
      if (latest.contains(operand))
        step.operands.push_back(latest[operand]);
    }
    latest[site] = steps.size();
    steps.push_back(step);
  }

  llvm::ModuleSlotTracker slots;
  std::map<const llvm::Value *, unsigned> lines;
  /// The kernel's values, whose operands are other sites.
  std::vector<RecordedStep> sites;
  std::map<llvm::Value *, size_t> siteIndex;
  /// The step at which each site last ran.
  std::map<size_t, size_t> latest;
};

} // namespace

const Format *formatOf(const llvm::Value &value) {
  const std::string name = llvmText(*value.getType()->getScalarType());
  if (name == booleanFormat().llvmType)
    return &booleanFormat();
  // The conversions to the smallest floats work in integers of their width.
  if (value.getType()->isIntOrIntVectorTy() && value.getType()->getScalarSizeInBits() < 8)
    return &findFormat("i8");
  const auto found = std::ranges::find(allFormats(), name, &Format::llvmType);
  return found != allFormats().end() ? &*found : nullptr;
}

Bits runTraced(Kernel &kernel, const KernelSource &source, const Input &input, const Recording &steps) {
  std::vector<Column> columns;
  OperandBuffers buffers{};
  for (size_t i = 0; i < source.signature.arity(); ++i) {
    Column &column = columns.emplace_back(*source.signature.operands[i], source.lanes());
    for (size_t lane = 0; lane < source.lanes(); ++lane)
      column.set(lane, input[i]);
    buffers[i] = column.data();
  }
  Column results(*source.signature.result, source.lanes() * source.signature.resultParts());
  kernel.run(buffers, results.data(), source.lanes());
  if (steps.size() >= mostTracedSteps)
    throw CellStop(Status::Failed,
                   "the kernel takes more than " + std::to_string(mostTracedSteps) + " steps, too many to follow");
  return results.get(source.storedPart());
}

Recording traceModule(Build &build, llvm::Module &module, const Input &input, const TraceCompiler &compile) {
  Tracer tracer(*module.getFunction("kernel"), build.source.resultIndex);
  build.cell.code.optLevel = 0;
  build.cell.code.vectorLibrary.clear();
  runTraced(*compile(module), build.source, input, tracer.steps);
  return tracer.steps;
}

} // namespace ulpscope
