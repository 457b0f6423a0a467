#include "tests/mock_cuda/threads.h"

#include "drivers/libdevice/ptx_on_host.h"
#include "oracles/ops/ops.h"

#include <cstring>
#include <fmt/format.h>
#include <regex>

namespace ulpscope {
namespace {

std::string replaced(const std::string &text, const std::string &pattern, const std::string &with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

/// A load into the register `$2`, of the type `$1`, from where `findPlace` points `%mock`.
std::string loading(const std::string &findPlace, size_t offset = 0) {
  return fmt::format("{{ .reg .b64 %mock; {}; ld.global.$1 $2, [%mock+{}]; }}", findPlace, offset);
}

std::string pointingAt(const void *place) {
  return fmt::format("mov.b64 %mock, {}", reinterpret_cast<uintptr_t>(place));
}

} // namespace

Threads::Threads(const std::string &ptx, const std::string &entry) {
  const std::string heading = R"(\.entry )" + entry + R"(\([^)]*\))";
  std::smatch found;
  ensure(std::regex_search(ptx, found, std::regex(heading)), "the module has the entry");
  const std::string declared = found.str();
  const std::regex parameter(R"(\.param \.[ub](\d+))");
  for (auto each = std::sregex_iterator(declared.begin(), declared.end(), parameter); each != std::sregex_iterator();
       ++each)
    widths.push_back(std::stoul(each->str(1)) / 8);

  // The host runs `sweep` for each value of one operand, which here is a thread's index and that of its block.
  std::string text = replaced(ptx, heading, ".entry launched(.param .u64 own, .param .u64 unused, .param .u64 one)");
  text = replaced(replaced(text, R"(\.entry sweep\()", ".entry idle("), R"(\.entry launched\()", ".entry sweep(");
  for (size_t i = 0; i < widths.size(); ++i)
    text = replaced(text, fmt::format(R"(ld\.param\.(\w+)\s+(%\w+), \[{}_param_{}\];)", entry, i),
                    loading(pointingAt(&values.at(i))));
  const std::string ownPlace = "ld.param.b64 %mock, [own]";
  const size_t start = text.find(".entry sweep(");
  const size_t length = text.find(".entry", start + 1) - start;
  std::string body = text.substr(start, length);
  body = replaced(body, R"(mov\.(\w+)\s+(%\w+), %tid\.x;)", loading(ownPlace));
  body = replaced(body, R"(mov\.(\w+)\s+(%\w+), %ctaid\.x;)", loading(ownPlace, sizeof(uint32_t)));
  body = replaced(body, R"(mov\.(\w+)\s+(%\w+), %ntid\.x;)", loading(pointingAt(&blockSize)));
  text.replace(start, length, body);

  static Compiler compiler;
  Build build(compiler, {{"absf"}, findOp("absf").signature(findFormat("f64")), {.optLevel = 1}});
  kernel = compilePtxForHost(build, text);
}

std::vector<uint64_t> Threads::read(void **parameters) const {
  std::vector<uint64_t> given(widths.size());
  for (size_t i = 0; i < given.size(); ++i)
    std::memcpy(&given[i], parameters[i], widths[i]);
  return given;
}

void Threads::launch(uint32_t blocks, uint32_t inBlock, const std::vector<uint64_t> &parameters) {
  ensure(inBlock % kernel->granule == 0, "a block is a whole number of the host's passes");
  std::ranges::copy(parameters, values.begin());
  blockSize = inBlock;
  std::vector<uint64_t> places(inBlock);
  std::vector<uint64_t> unused(inBlock);
  for (uint64_t block = 0; block < blocks; ++block) {
    for (uint64_t thread = 0; thread < inBlock; ++thread)
      places[thread] = block << 32 | thread;
    kernel->run({places.data()}, unused.data(), inBlock);
  }
}

} // namespace ulpscope
