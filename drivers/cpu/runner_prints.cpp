#include "drivers/cpu/runner_prints.h"

#include "core/limits.h"
#include "core/strides.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

namespace ulpscope {
namespace {

std::vector<Bits> &printed() {
  static std::vector<Bits> values;
  return values;
}

void keep(const void *value, size_t bytes) {
  if (printed().size() <= limits::printedValues)
    std::memcpy(&printed().emplace_back(), value, bytes);
}

template <typename Scalar> void printScalar(Scalar value) { keep(&value, sizeof value); }
void printSmallFloat(int32_t /*semantics*/, uint64_t bits) { printScalar(bits); }
void printNothing() {}

/// The sizes follow it, and then the strides.
struct Descriptor {
  void *allocated;
  const char *aligned;
  int64_t offset;
};

struct Unranked {
  int64_t rank;
  const Descriptor *descriptor;
};

template <size_t Bytes, size_t Parts> struct Memory {
  static void print(int64_t rank, const Descriptor *memory) {
    const auto *sizes = reinterpret_cast<const int64_t *>(memory + 1);
    const Strides layout{memory->offset, {sizes, sizes + rank}, {sizes + rank, sizes + (2 * rank)}};
    const auto elements = static_cast<int64_t>(std::min<double>(layout.elements(), limits::printedValues + 1));
    for (int64_t element = 0; element < elements; ++element)
      for (size_t part = 0; part < Parts; ++part)
        keep(memory->aligned + (((layout.placeOf(element) * Parts) + part) * Bytes), Bytes);
  }

  static void printUnranked(const Unranked *memory) { print(memory->rank, memory->descriptor); }
  template <int64_t Rank> static void printRanked(const Descriptor *memory) { print(Rank, memory); }

  static void addTo(std::vector<RunnerPrint> &prints, const std::string &suffix, const std::string &type) {
    const std::string unranked = fmt::format("memref<*x{}>", type);
    prints.push_back({"printMemref" + suffix, unranked, reinterpret_cast<void *>(print)});
    prints.push_back({"_mlir_ciface_printMemref" + suffix, unranked, reinterpret_cast<void *>(printUnranked)});
    const std::array ranked{printRanked<0>, printRanked<1>, printRanked<2>, printRanked<3>, printRanked<4>};
    for (size_t rank = 0; rank < ranked.size(); ++rank)
      prints.push_back({fmt::format("_mlir_ciface_printMemref{}d{}", rank, suffix),
                        fmt::format("memref<{}x{}>", rank, type), reinterpret_cast<void *>(ranked[rank])});
  }
};

std::vector<RunnerPrint> makePrints() {
  std::vector<RunnerPrint> prints{{"printF32", "f32", reinterpret_cast<void *>(printScalar<float>)},
                                  {"printF64", "f64", reinterpret_cast<void *>(printScalar<double>)},
                                  {"printI64", "i64", reinterpret_cast<void *>(printScalar<Bits>)},
                                  {"printU64", "i64", reinterpret_cast<void *>(printScalar<Bits>)},
                                  // Only `vector.print` calls these, with the bits in an integer.
                                  {"printF16", "i16", reinterpret_cast<void *>(printScalar<uint16_t>)},
                                  {"printBF16", "i16", reinterpret_cast<void *>(printScalar<uint16_t>)},
                                  {"printApFloat", "i32, i64", reinterpret_cast<void *>(printSmallFloat)}};
  for (const char *name : {"printNewline", "printOpen", "printClose", "printComma", "printString"})
    prints.push_back({name, "", reinterpret_cast<void *>(printNothing)});
  Memory<1, 1>::addTo(prints, "I8", "i8");
  Memory<2, 1>::addTo(prints, "I16", "i16");
  Memory<2, 1>::addTo(prints, "F16", "f16");
  Memory<2, 1>::addTo(prints, "BF16", "bf16");
  Memory<4, 1>::addTo(prints, "I32", "i32");
  Memory<4, 1>::addTo(prints, "F32", "f32");
  Memory<8, 1>::addTo(prints, "I64", "i64");
  Memory<8, 1>::addTo(prints, "Ind", "index");
  Memory<8, 1>::addTo(prints, "F64", "f64");
  Memory<4, 2>::addTo(prints, "C32", "complex<f32>");
  Memory<8, 2>::addTo(prints, "C64", "complex<f64>");
  return prints;
}

} // namespace

const std::vector<RunnerPrint> &runnerPrints() {
  static const std::vector<RunnerPrint> prints = makePrints();
  return prints;
}

const RunnerPrint *runnerPrintNamed(const std::string &name) {
  const auto found = std::ranges::find(runnerPrints(), name, &RunnerPrint::name);
  return found != runnerPrints().end() ? &*found : nullptr;
}

std::vector<Bits> takePrinted() { return std::exchange(printed(), {}); }

} // namespace ulpscope
