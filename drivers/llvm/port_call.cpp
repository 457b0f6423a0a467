#include "drivers/llvm/port_call.h"

#include "core/cell.h"
#include "drivers/llvm/host_calls.h"
#include <span>

namespace ulpscope {
namespace {

/// Bufferization frees nothing unless it is asked to, so a sweep would run out of memory.
void allocateFrom(Arena &arena, llvm::Module &module) {
  for (const char *name : {"malloc", "free"}) {
    llvm::Function *function = module.getFunction(name);
    if (function == nullptr || !function->isDeclaration())
      continue;
    function->setName(std::string("arena_") + name);
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", function));
    if (function->getReturnType()->isVoidTy()) {
      builder.CreateRetVoid();
      continue;
    }
    auto *type = llvm::FunctionType::get(builder.getPtrTy(), {builder.getPtrTy(), builder.getInt64Ty()}, false);
    llvm::CallInst *memory =
        builder.CreateCall(type, addressOf(builder, &Arena::allocate),
                           {addressOf(builder, &arena), builder.CreateZExt(function->getArg(0), builder.getInt64Ty())});
    memory->addRetAttr(llvm::Attribute::NoAlias);
    builder.CreateRet(memory);
  }
}

// Of a memref's descriptor.
constexpr unsigned alignedField = 1;
constexpr unsigned offsetField = 2;
constexpr unsigned sizesField = 3;

/// How many parameters a port takes, where a memref is a descriptor or else a bare pointer.
size_t parametersOf(const Port &port, bool isBare) {
  return port.isInMemory() && !isBare ? 3 + (2 * port.shape.size()) : 1;
}

uint64_t membersOf(const llvm::Type &type) {
  return type.isArrayTy() ? type.getArrayNumElements() : type.getStructNumElements();
}

class Caller {
public:
  Caller(llvm::Function &callee, llvm::Function &sweep)
      : callee(callee), sweep(sweep), builder(llvm::BasicBlock::Create(sweep.getContext(), "", &sweep)) {}

  void call(const WrittenKernel &written) {
    // A pipeline may have turned the result into a last argument.
    const bool returns = written.returnsResult && !callee.getReturnType()->isVoidTy();
    const std::span arguments = std::span(written.ports).first(written.ports.size() - (returns ? 1 : 0));
    const auto count = [&](bool isBare) {
      return std::transform_reduce(arguments.begin(), arguments.end(), size_t{0}, std::plus(),
                                   [&](const Port &port) { return parametersOf(port, isBare); });
    };
    const bool isBare = count(false) != callee.arg_size();
    if (count(isBare) != callee.arg_size())
      throw CellStop(Status::Unsupported, "the pipeline has given the function arguments that ulpscope cannot pass");
    for (size_t i = 0; i < arguments.size(); ++i)
      pass(arguments[i], bufferOf(i), isBare);
    llvm::Value *result = builder.CreateCall(&callee, values);
    if (returns)
      keep(written.ports.back(), result, bufferOf(arguments.size()));
    builder.CreateRetVoid();
  }

private:
  llvm::Value *bufferOf(size_t port) {
    llvm::Type *pointer = builder.getPtrTy();
    llvm::Value *buffers = builder.CreateLoad(pointer, sweep.getArg(0));
    return builder.CreateLoad(pointer, builder.CreateConstGEP1_64(pointer, buffers, port));
  }

  llvm::Type *nextType() const { return callee.getArg(values.size())->getType(); }
  void passInteger(int64_t value) { values.push_back(llvm::ConstantInt::get(nextType(), value)); }

  void pass(const Port &port, llvm::Value *buffer, bool isBare) {
    if (!port.isInMemory()) {
      uint64_t lane = 0;
      values.push_back(load(nextType(), port, buffer, lane));
      return;
    }
    values.push_back(builder.CreateAddrSpaceCast(buffer, nextType()));
    if (isBare)
      return;
    values.push_back(values.back());
    passInteger(0);
    for (const int64_t size : port.shape)
      passInteger(size);
    int64_t stride = port.elements();
    for (const int64_t size : port.shape) {
      stride /= size;
      passInteger(stride);
    }
  }

  llvm::Value *placeOf(const Port &port, llvm::Value *buffer, uint64_t lane) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), buffer, lane * port.format->bytes());
  }

  /// A vector of several dimensions is arrays of vectors, and a complex number is a structure.
  llvm::Value *load(llvm::Type *type, const Port &port, llvm::Value *buffer, uint64_t &lane) {
    llvm::Value *whole = llvm::PoisonValue::get(type);
    if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
      for (uint64_t i = 0; i < vector->getNumElements(); ++i)
        whole = builder.CreateInsertElement(whole, load(vector->getElementType(), port, buffer, lane), i);
    } else if (type->isAggregateType()) {
      for (unsigned i = 0; i < membersOf(*type); ++i)
        whole = builder.CreateInsertValue(whole, load(type->getContainedType(0), port, buffer, lane), i);
    } else {
      llvm::Value *bytes =
          builder.CreateLoad(builder.getIntNTy(8 * port.format->bytes()), placeOf(port, buffer, lane++));
      whole = builder.CreateBitCast(builder.CreateTrunc(bytes, builder.getIntNTy(type->getScalarSizeInBits())), type);
    }
    return whole;
  }

  void store(llvm::Value *value, const Port &port, llvm::Value *buffer, uint64_t &lane) {
    llvm::Type *type = value->getType();
    if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
      for (uint64_t i = 0; i < vector->getNumElements(); ++i)
        store(builder.CreateExtractElement(value, i), port, buffer, lane);
    } else if (type->isAggregateType()) {
      for (unsigned i = 0; i < membersOf(*type); ++i)
        store(builder.CreateExtractValue(value, i), port, buffer, lane);
    } else {
      builder.CreateStore(builder.CreateTrunc(bitsOf(builder, value), builder.getIntNTy(8 * port.format->bytes())),
                          placeOf(port, buffer, lane++));
    }
  }

  void keep(const Port &port, llvm::Value *result, llvm::Value *buffer) {
    if (!port.isInMemory()) {
      uint64_t lane = 0;
      store(result, port, buffer, lane);
      return;
    }
    llvm::Value *returned = sweep.getArg(1);
    if (!result->getType()->isStructTy()) {
      builder.CreateStore(result, returned);
      return;
    }
    llvm::Value *aligned = builder.CreateExtractValue(result, alignedField);
    llvm::Value *offset = builder.CreateExtractValue(result, offsetField);
    builder.CreateStore(builder.CreateGEP(builder.getIntNTy(8 * port.elementBytes()), aligned, offset), returned);
    llvm::Value *count = builder.getInt64(1);
    for (unsigned dimension = 0; dimension < port.shape.size(); ++dimension) {
      llvm::Value *size = builder.CreateExtractValue(result, {sizesField, dimension});
      count = builder.CreateMul(count, builder.CreateZExt(size, builder.getInt64Ty()));
    }
    builder.CreateStore(count,
                        builder.CreateConstGEP1_64(builder.getInt8Ty(), returned, offsetof(ReturnedMemory, count)));
  }

  llvm::Function &callee;
  llvm::Function &sweep;
  llvm::IRBuilder<> builder;
  std::vector<llvm::Value *> values;
};

} // namespace

void *Arena::allocate(Arena *arena, uint64_t bytes) {
  if (arena->used == arena->blocks.size())
    arena->blocks.emplace_back();
  std::vector<std::max_align_t> &block = arena->blocks[arena->used++];
  block.resize(std::max(block.size(), (bytes / sizeof(std::max_align_t)) + 1));
  return block.data();
}

void addPortCall(llvm::Module &module, const WrittenKernel &written, Arena &arena) {
  llvm::Function *callee = module.getFunction(WrittenKernel::name);
  if (callee == nullptr || callee->isDeclaration())
    throw CellStop(Status::Failed, "the pipeline has removed the kernel's function");
  allocateFrom(arena, module);
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type *pointer = types.getPtrTy();
  auto *type = llvm::FunctionType::get(types.getVoidTy(), {pointer, pointer, types.getInt64Ty()}, false);
  Caller(*callee, *llvm::Function::Create(type, llvm::Function::ExternalLinkage, "sweep", module)).call(written);
}

} // namespace ulpscope
