// Each path of the sweep beside its floor, which is the kernels alone, and beside other checkers. docs/performance.md
// has the ratios.
#include "core/text.h"
#include "harness/measure/search.h"
#include "harness/plan/selection.h"
#include "harness/workers/workspace.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/ops/complex_ops.h"
#include "tests/benchmarks/benchmarks.h"

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

namespace ulpscope {
namespace {

using HostFunction = double (*)(double);
using State = benchmark::State &;

/// Calls `visit` for `length` consecutive inputs of each sign and binade, which stand for all 2^32.
template <typename Visit> void overBinades(State state, uint32_t length, Visit visit) {
  constexpr uint32_t binades = 512;
  // Each pass takes the next inputs, since a sweep is quicker on those that it has seen.
  for (uint64_t pass = 0; state.KeepRunningBatch(int64_t{binades} * length); ++pass)
    for (uint32_t binade = 0; binade < binades; ++binade)
      visit((binade << 23) + static_cast<uint32_t>((mixBits(binade) + pass) % ((1U << 23) / length) * length));
}

/// The cells of one op and signature, compiled.
struct Subject {
  explicit Subject(const Selection &selection, OracleMode mode = OracleMode::Auto)
      : cells(selectCells(selection)), reference(referenceFor(cells.at(0), mode)) {
    for (const Cell &cell : cells)
      if (const Compiled code = workspace.compiled(cell); code.kernel)
        compiled.push_back({code.kernel.get()});
    // The judge then uses no more than the kernel does.
    hwy::DisableTargets(selection.common.device.cpu.empty() ? 0 : HWY_AVX3 | HWY_AVX3_DL);
  }

  InputSet inputs(InputKind kind, uint64_t samples = 1) const { return {cells[0], {.kind = kind, .samples = samples}}; }

  /// Each distinct kernel, once.
  void runKernels(Batch &batch, Column &results) const {
    const auto fingerprintOf = [](const CompiledCell &cell) -> const std::string & {
      return cell.kernel->outcome.fingerprint;
    };
    for (const CompiledCell &cell : compiled)
      if (std::ranges::find(compiled, fingerprintOf(cell), fingerprintOf)->kernel == cell.kernel)
        batch.run(*cell.kernel, results);
  }

  std::vector<Cell> cells;
  Reference reference;
  Workspace workspace{{}, SIZE_MAX};
  std::vector<CompiledCell> compiled;
};

Selection selection(const std::string &op, const std::string &type, const std::vector<std::string> &lowerings) {
  return {.ops = {op}, .types = {type}, .lowerings = lowerings};
}

void floorOfBinades(State state, const Selection &selected, uint32_t length) {
  Subject subject(selected);
  const size_t chunk = Sweep(subject.reference, subject.compiled).chunk();
  const InputSet inputs = subject.inputs(InputKind::Exhaustive);
  Batch batch(subject.reference, chunk);
  Column results = batch.makeResults();
  std::vector<Input> pairs(chunk);
  overBinades(state, length, [&](uint32_t first) {
    if (inputs.domains().size() > 1) {
      inputs.fill(first, pairs);
      batch.load(pairs);
    }
    for (uint32_t done = 0; done < length; done += chunk) {
      if (inputs.domains().size() == 1)
        batch.loadConsecutive(first + done, chunk);
      subject.runKernels(batch, results);
    }
  });
}

void sweepOfBinades(State state, const Selection &selected, uint32_t length, OracleMode mode) {
  Subject subject(selected, mode);
  const InputSet inputs = subject.inputs(InputKind::Exhaustive);
  Sweep sweep(subject.reference, subject.compiled);
  const auto start = std::chrono::steady_clock::now();
  overBinades(state, length, [&](uint32_t first) { sweep.run(inputs, first, uint64_t{first} + length); });
  if (const auto waited = subject.compiled[0].kernel->deviceTime; waited.count() != 0)
    state.counters["sweep/device"] = (std::chrono::steady_clock::now() - start) / waited;
  benchmark::DoNotOptimize(sweep.tally(0).digest());
}

/// It keeps only a maximum and a count, and takes its results from the same vectorised kernel.
void scalarChecker(State state, const Selection &selected, uint32_t length, HostFunction host) {
  const Subject subject(selected);
  Batch batch(subject.reference, blockSize);
  Column results = batch.makeResults();
  double worst = 0;
  uint64_t wrong = 0;
  overBinades(state, length, [&](uint32_t first) {
    for (uint32_t done = 0; done < length; done += blockSize) {
      batch.loadConsecutive(first + done, blockSize);
      subject.runKernels(batch, results);
      for (uint32_t i = 0; i < blockSize; ++i) {
        const double exact = host(std::bit_cast<float>(first + done + i));
        const float got = static_cast<const float *>(results.data())[i];
        if (std::isnan(exact) && std::isnan(got))
          continue;
        const int exponent = std::clamp(static_cast<int>(std::bit_cast<Bits>(exact) >> 52 & 0x7ff) - 1023, -126, 127);
        worst = std::max(worst, std::abs(got - exact) * powerOfTwo(23 - exponent));
        wrong += got != static_cast<float>(exact) ? 1 : 0;
      }
    }
  });
  benchmark::DoNotOptimize(worst);
  benchmark::DoNotOptimize(wrong);
}

void samples(State state, const Selection &selected, uint64_t count, OracleMode mode) {
  Subject subject(selected, mode);
  const InputSet inputs = subject.inputs(InputKind::Sampled, count);
  while (state.KeepRunningBatch(static_cast<int64_t>(count)))
    Sweep(subject.reference, subject.compiled).run(inputs, 0, count);
}

/// The reference alone, for both parts of the default samples.
void complexReference(State state, const Selection &selected, uint64_t count, OracleMode mode) {
  Subject subject(selected, mode);
  std::vector<Input> inputs(count);
  subject.inputs(InputKind::Sampled, count).fill(0, inputs);
  const auto slice = std::make_unique<InputSlice>();
  const auto expected = std::make_unique<ComplexSlice>();
  while (state.KeepRunningBatch(static_cast<int64_t>(count))) {
    for (size_t done = 0; done < count; done += sliceSize) {
      slice->load(std::span(inputs).subspan(done, sliceSize), subject.reference.signature().arity());
      if (subject.reference.complex())
        subject.reference.complex()->expect(*slice, *expected, /*isForNorm=*/false);
      else
        subject.reference.expect(*slice, expected->parts[0]);
    }
  }
  state.counters["to MPC"] =
      static_cast<double>(subject.reference.complex() ? subject.reference.complex()->of(Part::Real).mpfrCalls() +
                                                            subject.reference.complex()->of(Part::Imaginary).mpfrCalls()
                                                      : subject.reference.mpfrCalls()) /
      static_cast<double>(state.iterations());
}

/// One piece of a search, or without `judges` the kernel alone on inputs that such a piece tries.
void searchPiece(State state, const Selection &selected, bool judges) {
  Subject subject(selected);
  const InputSet inputs = subject.inputs(InputKind::Search, 1 << 24);
  const uint64_t count = searchPieceSize(inputs);
  while (judges && state.KeepRunningBatch(static_cast<int64_t>(count))) {
    Sweep sweep(subject.reference, subject.compiled);
    search(sweep, subject.reference, inputs, 0, count, {});
  }
  if (judges)
    return;
  std::vector<Input> tried;
  Sweep sweep(subject.reference, subject.compiled);
  sweep.observer = [&](const InputSlice &slice, const ExpectedSlice &, const Slice<double> &) {
    tried.insert(tried.end(), slice.inputs.begin(), slice.inputs.end());
  };
  search(sweep, subject.reference, inputs, 0, count, {});
  Batch batch(subject.reference, tried.size());
  Column results = batch.makeResults();
  batch.load(tried);
  while (state.KeepRunningBatch(std::ssize(tried)))
    subject.runKernels(batch, results);
}

template <typename... Arguments> void add(const std::string &name, const Arguments &...arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)->UseRealTime();
}

void addSweepAndFloor(const std::string &name, const Selection &selected, uint32_t length) {
  add(name + "/floor", floorOfBinades, selected, length);
  add(name + "/sweep", sweepOfBinades, selected, length, OracleMode::Auto);
}

void addPolynomials() {
  // Long enough that the start of a binade weighs little more than it does among all inputs.
  constexpr uint32_t length = 1U << 20;
  constexpr uint32_t scalarLength = 1U << 16;
  const std::map<std::string, HostFunction> hosts{
      {"acos", acos}, {"asin", asin},   {"atan", atan}, {"cbrt", cbrt},   {"cos", cos},   {"erf", erf}, {"erfc", erfc},
      {"exp", exp},   {"expm1", expm1}, {"log", log},   {"log1p", log1p}, {"log2", log2}, {"sin", sin}, {"tanh", tanh}};
  for (const auto &[op, host] : hosts) {
    Selection single = selection(op, "f32", {"polynomial"});
    addSweepAndFloor("f32/" + op, single, length);
    add("f32/" + op + "/scalar", scalarChecker, single, scalarLength, host);
    add("f32/" + op + "/mpfr", sweepOfBinades, single, 256U, OracleMode::Mpfr);
    add("f32/" + op + "/twins", sweepOfBinades, selection(op, "f32", {"polynomial", "polynomial-legacy"}), length,
        OracleMode::Auto);
    single.common.device.cpu = "x86-64-v3";
    addSweepAndFloor("avx2/" + op, single, length);
    add("avx2/" + op + "/scalar", scalarChecker, single, scalarLength, host);
    // A run cuts 2^24 samples into pieces of this size.
    add("f64/" + op + "/sweep", samples, selection(op, "f64", {"libm"}), uint64_t{1} << 22, OracleMode::Auto);
    add("f64/" + op + "/mpfr", samples, selection(op, "f64", {"libm"}), uint64_t{1} << 16, OracleMode::Mpfr);
    add("search/" + op + "/floor", searchPiece, selection(op, "f64", {"libm"}), false);
    add("search/" + op + "/sweep", searchPiece, selection(op, "f64", {"libm"}), true);
  }
}

void addDevices() {
  for (const std::string op : {"exp", "log", "tanh"}) {
    for (const std::string device : {"swiftshader", "aarch64", "riscv64"}) {
      Selection selected = selection(op, "f32", {device == "swiftshader" ? "spirv" : "polynomial"});
      selected.devices = {device};
      add(joined({device, op, "sweep"}, "/"), sweepOfBinades, selected, device == "swiftshader" ? 1U << 18 : 1U << 16,
          OracleMode::Auto);
    }
  }
  for (const std::string op : {"log", "exp", "tanh", "erf", "atan", "asin", "cbrt"})
    add("libdevice/" + op + "/sweep", sweepOfBinades, selection(op, "f32", {"libdevice"}), 1U << 15, OracleMode::Auto);
}

void addCasts() {
  for (const auto &[op, to, lowering] : std::vector<std::array<std::string, 3>>{{"truncf", "f16", "llvm"},
                                                                                {"truncf", "bf16", "llvm"},
                                                                                {"truncf", "bf16", "expand"},
                                                                                {"truncf", "f4E2M1FN", "expand"},
                                                                                {"truncf", "f8E8M0FNU", "expand"},
                                                                                {"truncf", "f8E4M3FN", "apfloat"},
                                                                                {"extf", "f64", "llvm"},
                                                                                {"fptosi", "i32", "llvm"},
                                                                                {"fptoui", "i64", "llvm"}}) {
    Selection selected = selection(op, "f32", {lowering});
    selected.to = words(to);
    addSweepAndFloor(joined({"cast", op, to, lowering}, "/"), selected, lowering == "apfloat" ? 1U << 15 : 1U << 19);
  }
}

void addComplex() {
  for (const Op &op : complexOps()) {
    if (op.isNamedFunction())
      continue;
    Selection selected = selection(op.name, "f32", {"standard"});
    add("complex/" + op.complex->name + "/reference/fast", complexReference, selected, uint64_t{1} << 16,
        OracleMode::Auto);
    add("complex/" + op.complex->name + "/reference/mpc", complexReference, selected, uint64_t{1} << 13,
        OracleMode::Mpfr);
  }
}

/// Every input, in pieces as a run cuts them. Each begins knowing nothing, which matters on a plateau.
void wholeSweep(State state, const Selection &selected) {
  constexpr uint64_t piece = uint64_t{1} << 24;
  const Subject subject(selected);
  const InputSet inputs = subject.inputs(InputKind::Exhaustive);
  while (state.KeepRunningBatch(static_cast<int64_t>(inputs.size()))) {
    for (uint64_t begin = 0; begin < inputs.size(); begin += piece) {
      Reference reference = referenceFor(subject.cells[0]);
      Sweep sweep(reference, subject.compiled);
      sweep.run(inputs, begin, begin + piece);
      benchmark::DoNotOptimize(sweep.tally(0).digest());
    }
  }
}

void addMeanings() {
  const auto addWhole = [](const std::string &name, const Selection &selected) {
    add("whole/" + name + "/floor", floorOfBinades, selected, 1U << 16);
    add("whole/" + name + "/sweep", wholeSweep, selected);
  };
  const auto ofExample = [](const std::string &name, const std::vector<std::string> &ops = {}) {
    return Selection{
        .ops = ops, .lowerings = {"polynomial"}, .common = {{.kernel = {ULPSCOPE_EXAMPLES "/" + name + ".mlir"}}}};
  };
  addWhole("exp", selection("exp", "f32", {"polynomial"}));
  for (const std::string name : {"silu", "gelu", "softplus"}) {
    addWhole(name + "/own", ofExample(name));
    addWhole(name + "/named", ofExample(name, {name}));
    Selection slope = ofExample(name == "softplus" ? "sigmoid" : name + "-gradient", {name});
    slope.common.meaning.derivative = 0;
    addWhole(name + "/derivative", slope);
  }
}

void addOtherPaths() {
  for (const Op &op : allOps())
    if (op.isMath() && op.arity == 1 && op.shape == Op::Shape::Float && op.results.empty())
      addSweepAndFloor("unary/" + op.name, {.ops = {op.name}, .types = {"f32"}, .devices = {"cpu"}}, 1U << 15);
  for (const std::string op : {"powf", "atan2", "divf"})
    for (const std::string type : {"f16", "bf16"})
      addSweepAndFloor(joined({"pairs", op, type}, "/"), selection(op, type, {op == "divf" ? "llvm" : "libm"}),
                       1U << 14);
  for (const std::string name : {"gelu", "silu", "softplus"}) {
    const Selection selected{.common = {{.kernel = {ULPSCOPE_EXAMPLES "/" + name + ".mlir"}}}};
    add("meaning/" + name + "/sampled/sweep", samples, selected, uint64_t{1} << 20, OracleMode::Auto);
    add("meaning/" + name + "/sampled/mpfr", samples, selected, uint64_t{1} << 15, OracleMode::Mpfr);
    add("meaning/" + name + "/exhaustive/sweep", sweepOfBinades, selected, 1U << 14, OracleMode::Auto);
    add("meaning/" + name + "/exhaustive/mpfr", sweepOfBinades, selected, 64U, OracleMode::Mpfr);
  }
}

} // namespace
} // namespace ulpscope

int main(int count, char **words) {
  benchmark::Initialize(&count, words);
  ulpscope::addPolynomials();
  ulpscope::addDevices();
  ulpscope::addCasts();
  ulpscope::addComplex();
  ulpscope::addMeanings();
  ulpscope::addOtherPaths();
  ulpscope::addRowBenchmarks();
  ulpscope::addCliffBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
}
