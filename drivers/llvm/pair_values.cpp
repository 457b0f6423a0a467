#include "drivers/llvm/pair_values.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

namespace ulpscope {
namespace {

using llvm::Value;

class Splitter {
public:
  Value *partOf(Value *pair, unsigned index) {
    if (const auto known = parts.find({pair, index}); known != parts.end())
      return known->second;
    if (auto *constant = llvm::dyn_cast<llvm::Constant>(pair))
      return constant->getAggregateElement(index);
    if (auto *insertion = llvm::dyn_cast<llvm::InsertValueInst>(pair))
      return insertion->getIndices()[0] == index ? insertion->getInsertedValueOperand()
                                                 : partOf(insertion->getAggregateOperand(), index);
    auto *source = llvm::cast<llvm::Instruction>(pair);
    llvm::IRBuilder<> builder(source);
    if (auto *choice = llvm::dyn_cast<llvm::SelectInst>(pair)) {
      Value *ifTrue = partOf(choice->getTrueValue(), index);
      Value *ifFalse = partOf(choice->getFalseValue(), index);
      return parts[{pair, index}] = builder.CreateSelect(choice->getCondition(), ifTrue, ifFalse);
    }
    if (auto *join = llvm::dyn_cast<llvm::PHINode>(pair)) {
      // First, since a loop leads back to it.
      llvm::PHINode *part =
          builder.CreatePHI(pair->getType()->getStructElementType(index), join->getNumIncomingValues());
      parts[{pair, index}] = part;
      for (unsigned i = 0; i < join->getNumIncomingValues(); ++i)
        part->addIncoming(partOf(join->getIncomingValue(i), index), join->getIncomingBlock(i));
      return part;
    }
    builder.SetInsertPoint(source->getNextNode());
    builder.SetCurrentDebugLocation(source->getDebugLoc());
    return parts[{pair, index}] = builder.CreateExtractValue(pair, index);
  }

  void rejoin(llvm::Use &argument) {
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(argument.getUser()));
    Value *joined = llvm::PoisonValue::get(argument->getType());
    for (const unsigned index : {0U, 1U})
      joined = builder.CreateInsertValue(joined, partOf(argument, index), index);
    argument.set(joined);
  }

private:
  std::map<std::pair<Value *, unsigned>, Value *> parts;
};

llvm::Type *asVector(llvm::Type *type) {
  return isPair(*type) ? llvm::FixedVectorType::get(type->getStructElementType(0), 2) : type;
}

void callWithVectors(llvm::CallInst &call, llvm::Function &callee) {
  llvm::IRBuilder<> builder(&call);
  std::vector<Value *> arguments;
  for (Value *argument : call.args()) {
    Value *passed = isPair(*argument->getType()) ? llvm::PoisonValue::get(asVector(argument->getType())) : argument;
    for (unsigned lane = 0; lane < 2 && isPair(*argument->getType()); ++lane)
      passed = builder.CreateInsertElement(passed, builder.CreateExtractValue(argument, lane), lane);
    arguments.push_back(passed);
  }
  Value *given = builder.CreateCall(&callee, arguments);
  Value *result = isPair(*call.getType()) ? llvm::PoisonValue::get(call.getType()) : given;
  for (unsigned lane = 0; lane < 2 && isPair(*call.getType()); ++lane)
    result = builder.CreateInsertValue(result, builder.CreateExtractElement(given, lane), lane);
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

bool isPair(const llvm::Type &type) {
  return type.isStructTy() && type.getStructNumElements() == 2 && type.getStructElementType(0)->isFloatingPointTy();
}

void splitPairs(llvm::Function &function) {
  std::vector<llvm::ExtractValueInst *> extractions;
  std::vector<llvm::Use *> arguments;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *extraction = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
    if (extraction != nullptr && isPair(*extraction->getAggregateOperand()->getType()))
      extractions.push_back(extraction);
    for (llvm::Use &operand : instruction.operands())
      if (llvm::isa<llvm::CallInst, llvm::ReturnInst>(instruction) && isPair(*operand->getType()))
        arguments.push_back(&operand);
  }
  Splitter splitter;
  for (llvm::Use *argument : arguments)
    splitter.rejoin(*argument);
  for (llvm::ExtractValueInst *extraction : extractions) {
    extraction->replaceAllUsesWith(splitter.partOf(extraction->getAggregateOperand(), extraction->getIndices()[0]));
    extraction->eraseFromParent();
  }
}

void passPairsAsVectors(llvm::Module &module) {
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    const llvm::ArrayRef<llvm::Type *> taken = function.getFunctionType()->params();
    std::vector<llvm::Type *> parameters(taken.size());
    llvm::transform(taken, parameters.begin(), asVector);
    if (!function.isDeclaration() || llvm::equal(taken, parameters))
      continue;
    auto *type = llvm::FunctionType::get(asVector(function.getReturnType()), parameters, false);
    auto *callee = llvm::Function::Create(type, function.getLinkage(), "", module);
    callee->takeName(&function);
    for (llvm::User *call : llvm::make_early_inc_range(function.users()))
      callWithVectors(*llvm::cast<llvm::CallInst>(call), *callee);
    function.eraseFromParent();
  }
}

} // namespace ulpscope
