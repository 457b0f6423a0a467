#include "drivers/llvm/sweep_loop.h"

#include "core/text.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

/// Up to the end of the first block, but for its branch. The buffers are then `%x0` and so on, and `%out`.
std::string hostEntry(const KernelSource &source) {
  std::string text = "define void @sweep(ptr %operands, ptr noalias %out, i64 %count) {\nentry:";
  for (size_t i = 0; i < source.signature.arity(); ++i)
    text +=
        fmt::format("\n  %x{0}.at = getelementptr ptr, ptr %operands, i64 {0}\n  %x{0} = load ptr, ptr %x{0}.at", i);
  return text;
}

std::string scalarType(const Format &format) {
  return format.llvmType.empty() ? fmt::format("i{}", format.width) : std::string(format.llvmType);
}

/// A value of fewer than 8 bits has a byte of its own.
std::string storedType(const Format &format) { return format.width < 8 ? "i8" : scalarType(format); }

/// One call of the kernel, on the values from `%i` times the number of lanes.
std::string body(const KernelSource &source) {
  const auto wide = [&](const std::string &type) {
    return source.width == 0 ? type : fmt::format("<{} x {}>", source.width, type);
  };
  std::string text = fmt::format("  %at = mul nuw nsw i64 %i, {}\n", source.lanes());
  std::vector<std::string> arguments;
  for (const Format *format : source.signature.operands) {
    const size_t i = arguments.size();
    const std::string type = wide(scalarType(*format));
    const std::string stored = wide(storedType(*format));
    text += fmt::format(
        "  %p{0} = getelementptr inbounds {1}, ptr %x{0}, i64 %at\n  %a{0} = load {2}, ptr %p{0}, align {3}\n", i,
        storedType(*format), stored, format->bytes());
    if (type != stored)
      text += fmt::format("  %n{0} = trunc {1} %a{0} to {2}\n", i, stored, type);
    arguments.push_back(fmt::format("{} %{}{}", type, type != stored ? 'n' : 'a', i));
  }
  const Format &result = *source.signature.result;
  std::string type = scalarType(result);
  const std::string call = fmt::format("@kernel({})", joined(arguments, ", "));
  if (source.resultCount == 1) {
    text += fmt::format("  %y0 = call {} {}\n", wide(type), call);
  } else {
    const std::string tuple = "{ " + joined(std::vector(source.resultCount, wide(type)), ", ") + " }";
    text += fmt::format("  %y = call {} {}\n", tuple, call);
    for (size_t i = 0; i < source.resultCount; ++i)
      text += fmt::format("  %y{0} = extractvalue {1} %y, {0}\n", i, tuple);
  }
  if (source.signature.givesComplex)
    return text + fmt::format(R"(  %q0 = getelementptr inbounds [2 x {0}], ptr %out, i64 %at, i64 0
  %q1 = getelementptr inbounds [2 x {0}], ptr %out, i64 %at, i64 1
  store {0} %y0, ptr %q0
  store {0} %y1, ptr %q1
)",
                              type);
  text += fmt::format("  %q = getelementptr inbounds {}, ptr %out, i64 %at\n", storedType(result));
  if (type != storedType(result))
    return text + fmt::format("  %byte = zext {0} %y{2} to {1}\n  store {1} %byte, ptr %q, align 1\n", wide(type),
                              wide("i8"), source.resultIndex);
  // The other results are used too, or LLVM would turn sincos into sin.
  for (size_t i = 0; i < source.resultCount; ++i)
    if (i != source.resultIndex)
      text += fmt::format("  store volatile {} %y{}, ptr %q, align {}\n", wide(type), i, result.bytes());
  return text + fmt::format("  store {} %y{}, ptr %q, align {}\n", wide(type), source.resultIndex, result.bytes());
}

/// Runs `pass` for each `%i` below the count.
std::string loopOf(const KernelSource &source, const std::string &pass) {
  return fmt::format(R"(
{}
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
{}  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}}
)",
                     hostEntry(source), pass);
}

} // namespace

std::string hostSweepLoop(const KernelSource &source) { return loopOf(source, body(source)); }

std::string hostLoopOfThreads(const KernelSource &source) {
  std::string pass;
  std::vector<std::string> buffers;
  const auto addBuffer = [&](const std::string &name, size_t bytes) {
    pass +=
        fmt::format("  %{0}.own = getelementptr inbounds [{1} x i8], ptr %{0}, i64 %i\n", name, bytes * source.lanes());
    buffers.push_back(fmt::format("ptr %{}.own", name));
  };
  const Signature &signature = source.signature;
  for (size_t i = 0; i < signature.arity(); ++i)
    addBuffer(fmt::format("x{}", i), signature.operands[i]->bytes());
  addBuffer("out", signature.resultBytes());
  return loopOf(source, pass + fmt::format("  call void @thread({})\n", joined(buffers, ", ")));
}

std::string hostSweepLoopWithoutRemainder(const KernelSource &source) {
  return fmt::format(R"(
{0}
  br label %block
block:
  %first = phi i64 [ 0, %entry ], [ %later, %after ]
  br label %loop
loop:
  %within = phi i64 [ 0, %block ], [ %next, %loop ]
  %i = add nuw nsw i64 %first, %within
{1}  %next = add nuw nsw i64 %within, 1
  %inside = icmp ult i64 %next, {2}
  br i1 %inside, label %loop, label %after
after:
  %later = add nuw nsw i64 %first, {2}
  %more = icmp ult i64 %later, %count
  br i1 %more, label %block, label %done
done:
  ret void
}}
)",
                     hostEntry(source), body(source), wholePasses);
}

std::string ptxSweepEntry(const KernelSource &source) {
  std::string parameters;
  for (size_t i = 0; i < source.signature.arity(); ++i)
    parameters += fmt::format("ptr noalias %x{}, ", i);
  return fmt::format(R"(
define ptx_kernel void @sweep({}ptr noalias %out, i64 %count) {{
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %size
  %index = add i32 %first, %thread
  %i = zext i32 %index to i64
  %inside = icmp ult i64 %i, %count
  br i1 %inside, label %work, label %done
work:
{}  br label %done
done:
  ret void
}}
)",
                     parameters, body(source));
}

} // namespace ulpscope
