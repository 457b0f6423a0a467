#include "drivers/llvm/illegal_instruction.h"

#include "core/text.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <llvm-c/Disassembler.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

namespace ulpscope {
namespace {

/// The signal comes of the instruction itself, and so interrupts no library that this uses.
void onIllegalInstruction(int /*signal*/, siginfo_t *facts, void * /*context*/) {
  constexpr size_t longestInstruction = 15;
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetDisassembler();
  LLVMDisasmContextRef disassembler =
      LLVMCreateDisasmCPUFeatures(llvm::sys::getProcessTriple().c_str(), "", "", nullptr, 0, nullptr, nullptr);
  std::array<char, 128> text{};
  if (disassembler == nullptr || LLVMDisasmInstruction(disassembler, static_cast<uint8_t *>(facts->si_addr),
                                                       longestInstruction, 0, text.data(), text.size()) == 0)
    return;
  const std::string instruction = joined(words(text.data()), " ");
  const char *cause = instruction == "ud2" ? "the code traps at" : "this CPU cannot run";
  std::fprintf(stderr, "%s the instruction `%s`\n", cause, instruction.c_str());
}

} // namespace

void nameIllegalInstructions() {
  struct sigaction action{};
  action.sa_sigaction = onIllegalInstruction;
  // The instruction then runs again, and ends the process.
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGILL, &action, nullptr);
}

} // namespace ulpscope
