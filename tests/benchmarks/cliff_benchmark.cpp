// Each op and named function in each sign and binade of f32, to find the inputs that are slow to judge.
#include "core/text.h"
#include "harness/measure/sweep.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/ops/named_functions.h"
#include "tests/benchmarks/benchmarks.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstring>

namespace ulpscope {
namespace {

/// It gives the right results, which are worked out beforehand.
struct PreparedKernel : Kernel {
  void run(const OperandBuffers & /*operands*/, void *results, size_t count) override {
    std::memcpy(results, wants.data(), count * sizeof(uint32_t));
  }

  void prepare(Reference &reference, std::span<const Input> inputs) {
    std::vector<Expected> expected(inputs.size());
    reference.expect(inputs, expected);
    wants.resize(inputs.size());
    std::ranges::transform(expected, wants.begin(), &Expected::want);
  }

  std::vector<uint32_t> wants;
};

/// As in a default run: the sweep has seen usual samples, and the other operands are those of such samples.
void slowestBinade(benchmark::State &state, const Cell &cell) {
  constexpr size_t count = 512;
  constexpr int rounds = 3;
  Reference reference = referenceFor(cell);
  PreparedKernel kernel;
  Sweep sweep(reference, {{&kernel}});
  const InputSet usual(cell, {.kind = InputKind::Sampled});
  std::vector<Input> inputs(count);
  const auto timeOf = [&] {
    kernel.prepare(reference, inputs);
    const auto start = std::chrono::steady_clock::now();
    sweep.run(inputs);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count;
  };
  for (uint64_t first = 0; first < 16 * count; first += count) {
    usual.fill(first, inputs);
    timeOf();
  }
  std::vector<double> times(512, INFINITY);
  Random random(1);
  while (state.KeepRunning()) {
    for (size_t turn = 0; turn < rounds * times.size(); ++turn) {
      const Bits binade = turn / rounds;
      usual.fill(turn * count, inputs);
      for (Input &input : inputs)
        input[0] = (binade << 23) + random.below(1 << 23);
      times[binade] = std::min(times[binade], timeOf());
    }
  }
  const auto slowest = static_cast<int>(std::ranges::max_element(times) - times.begin());
  state.SetLabel(fmt::format("slowest: {}2^{}", slowest < 256 ? "" : "-", (slowest % 256) - 127));
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  state.counters["median ns"] = median;
  state.counters["slowest/median"] = times.back() / median;
  state.counters["over 20"] = static_cast<double>(times.end() - std::ranges::upper_bound(times, 20 * median));
}

} // namespace

void addCliffBenchmarks() {
  const Format &type = findFormat("f32");
  for (const std::vector<Op> *table : {&allOps(), &namedFunctions()}) {
    for (const Op &op : *table) {
      if (op.isConversion() || !op.takes(type) || !op.results.empty() || op.signature(type).result != &type)
        continue;
      const Cell cell{.meaning = {.op = op.name}, .signature = op.signature(type)};
      benchmark::RegisterBenchmark(("cliffs/" + op.name).c_str(), slowestBinade, cell)->Iterations(1);
    }
  }
}

} // namespace ulpscope
