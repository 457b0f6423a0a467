// Complex values in LLVM IR, where each is a structure of two floats.
#pragma once

namespace llvm {
class Function;
class Module;
class Type;
} // namespace llvm

namespace ulpscope {

bool isPair(const llvm::Type &type);
/// Makes each part a value of its own on its way through selections and branches, so that it can be followed. A call
/// is given pairs that were put together just before it.
void splitPairs(llvm::Function &function);
/// Calls each function that is only declared with a vector of two lanes for each pair. AMD's library is defined so,
/// and on its GPUs both have the same registers.
void passPairsAsVectors(llvm::Module &module);

} // namespace ulpscope
