#include "drivers/emulated/guest_program.h"

#include "core/text.h"
#include "drivers/emulated/mailbox.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/expression.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

std::string mainText(const Architecture &architecture, bool flushes) {
  std::string buffers;
  for (size_t i = 0; i < maxOperands; ++i)
    buffers += fmt::format("  %x{0} = getelementptr %Mailbox, ptr %box, i32 0, i32 4, i32 {0}\n"
                           "  %x{0}.at = getelementptr ptr, ptr %operands, i32 {0}\n"
                           "  store ptr %x{0}, ptr %x{0}.at\n",
                           i);
  return fmt::format(R"(
%Mailbox = type {{ i64, i64, [{arguments} x i64], [{room} x i64], [{operands} x [{capacity} x i64]] }}
@mailbox = internal global ptr null
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
declare void @_exit(i32)
declare void @sweep(ptr, ptr, i64)
{declarations}

define internal void @ask(i64 %what) {{
  %byte = alloca i8
  %box = load ptr, ptr @mailbox
  %asked = getelementptr %Mailbox, ptr %box, i32 0, i32 1
  store i64 %what, ptr %asked
  call i64 @write(i32 0, ptr %byte, i64 1)
  %got = call i64 @read(i32 0, ptr %byte, i64 1)
  %goes_on = icmp eq i64 %got, 1
  br i1 %goes_on, label %back, label %end
back:
  ret void
end:
  call void @_exit(i32 0)
  unreachable
}}

define i32 @main() {{
  ; PROT_READ | PROT_WRITE, and MAP_SHARED.
  %box = call ptr @mmap(ptr null, i64 {size}, i32 3, i32 1, i32 3, i64 0)
  store ptr %box, ptr @mailbox
  %out = getelementptr %Mailbox, ptr %box, i32 0, i32 3
  %operands = alloca [{operands} x ptr]
{buffers}  {mode}
  br label %batch
batch:
  call void @ask(i64 {nothing})
  %calls = load i64, ptr %box
  call void @sweep(ptr %operands, ptr %out, i64 %calls)
  br label %batch
}}
)",
                     fmt::arg("arguments", Mailbox::mostArguments), fmt::arg("capacity", Mailbox::capacity),
                     fmt::arg("room", std::tuple_size_v<decltype(Mailbox::results)>), fmt::arg("operands", maxOperands),
                     fmt::arg("buffers", buffers), fmt::arg("size", sizeof(Mailbox)),
                     fmt::arg("nothing", Mailbox::nothing), fmt::arg("declarations", architecture.declarations),
                     fmt::arg("mode", flushes ? architecture.startFlushing : ""));
}

/// For a function of integers. Those that it does not have are whatever the registers hold.
std::string forwarderText(const std::string &name, size_t place) {
  std::vector<std::string> parameters;
  std::string stores;
  for (size_t i = 0; i < Mailbox::mostArguments; ++i) {
    parameters.push_back(fmt::format("i64 %a{}", i));
    stores += fmt::format(
        "  %p{0} = getelementptr %Mailbox, ptr %box, i32 0, i32 2, i32 {0}\n  store i64 %a{0}, ptr %p{0}\n", i);
  }
  return fmt::format(R"(
define i64 @{}({}) {{
  %box = load ptr, ptr @mailbox
{}  call void @ask(i64 {})
  %result = load i64, ptr %p0
  ret i64 %result
}}
)",
                     name, joined(parameters, ", "), stores, place);
}

/// The bits of the nearest value of a 16-bit format.
Expr narrowed(Expr wide, const Format &format) {
  const Expr magnitude = wide.abs();
  const Expr field = (magnitude.bits() >> 52).clamped(1023 + format.minExponent(), 1024 + format.maxExponent());
  // Adding this rounds to the format's precision, and leaves the count of its ulps in the low bits.
  const Expr rounder = ((field + (52 - format.fractionBits())) << 52).as(wide.type());
  const Expr units = (magnitude + rounder).bits() - rounder.bits();
  const Expr finite = ((field - (1023 + format.minExponent())) << format.fractionBits()) + units;
  const Expr bounded = finite.apply(llvm::Intrinsic::umin, {finite.likeBits(format.overflow())});
  return choose(wide.isNaN(), finite.likeBits(format.quietNaN()), bounded) | ((wide.bits() >> 63) << 15);
}

Expr widenedHalf(Expr half) {
  llvm::Type *single = half.builder().getFloatTy();
  const Expr bits = half.resized(32);
  const Expr moved = (bits & 0x7fff) << 13;
  const Expr finite = (moved.as(single) * 0x1p112).bits();
  return (choose((bits & 0x7fff) < 0x7c00, finite, moved | 0x7f800000) | ((bits >> 15) << 31)).as(single);
}

/// Exact conversions that LLVM calls, and GCC 12's library has only for some targets.
void addConversions(llvm::Module &module, const std::vector<std::string> &calls) {
  llvm::IRBuilder<> builder(module.getContext());
  const auto define = [&](const std::string &name, llvm::Type *from, llvm::Type *to, const auto &formula) {
    if (!contains(calls, name))
      return;
    auto *function = llvm::Function::Create(llvm::FunctionType::get(to, {from}, false), llvm::Function::ExternalLinkage,
                                            name, module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
    builder.CreateRet(formula(Expr(builder, function->getArg(0))).as(to).get());
  };
  const auto toHalf = [](Expr x) { return narrowed(x.toDouble(), findFormat("f16")); };
  const auto toBfloat = [](Expr x) { return narrowed(x.toDouble(), findFormat("bf16")); };
  define("__extendhfsf2", builder.getHalfTy(), builder.getFloatTy(), widenedHalf);
  define("__truncsfhf2", builder.getFloatTy(), builder.getHalfTy(), toHalf);
  define("__truncdfhf2", builder.getDoubleTy(), builder.getHalfTy(), toHalf);
  define("__truncsfbf2", builder.getFloatTy(), builder.getBFloatTy(), toBfloat);
  define("__truncdfbf2", builder.getDoubleTy(), builder.getBFloatTy(), toBfloat);
}

} // namespace

GuestProgram guestProgram(const Architecture &architecture, llvm::TargetMachine &machine,
                          const std::vector<std::string> &calls, bool flushes) {
  GuestProgram program;
  std::string text = mainText(architecture, flushes);
  for (const std::string &name : calls) {
    // MLIR's run-time library is built for the host alone. It computes with integers, alike on any machine.
    if (!name.starts_with("_mlir_apfloat_"))
      continue;
    text += forwarderText(name, program.forwarded.size());
    program.forwarded.push_back(name);
  }
  llvm::LLVMContext context;
  const auto module = parseLlvm(text, context);
  addConversions(*module, calls);
  retarget(*module, machine);
  program.object = emit(*module, machine, llvm::CodeGenFileType::ObjectFile);
  return program;
}

} // namespace ulpscope
