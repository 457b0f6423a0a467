// Makes NVVM IR run on the host, by giving its intrinsics and inline PTX their host definitions.
#pragma once

#include <llvm/IR/Module.h>

namespace ulpscope {

/// Returns the instructions that a model stands in for. Throws `CellStop`, naming anything that has no definition.
std::vector<std::string> definePtxOnHost(llvm::Module &module);

} // namespace ulpscope
