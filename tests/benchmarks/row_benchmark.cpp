// The judging of f32 rows, beside the same function in plain doubles.
#include "corpus/rows/row_set.h"
#include "harness/plan/selection.h"
#include "oracles/rows/row_scorer.h"
#include "tests/benchmarks/benchmarks.h"

#include <benchmark/benchmark.h>

#include <numeric>

namespace ulpscope {
namespace {

using Row = std::vector<double>;
/// It leaves its results at the start of the row.
using PlainFunction = void (*)(Row &);

double meanOf(const Row &row) { return std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(row.size()); }

void sum(Row &row) { row[0] = std::accumulate(row.begin(), row.end(), 0.0); }

void softmax(Row &row) {
  const double top = std::ranges::max(row);
  double total = 0;
  for (double &value : row)
    total += value = std::exp(value - top);
  for (double &value : row)
    value /= total;
}

void rmsNorm(Row &row) {
  const double squares = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
  const double root = std::sqrt(squares / static_cast<double>(row.size()));
  for (double &value : row)
    value /= root;
}

void layerNorm(Row &row) {
  const double mean = meanOf(row);
  for (double &value : row)
    value -= mean;
  rmsNorm(row);
}

/// Normal rows, and their results rounded to f32 and then moved by a step or so.
struct Subject {
  Subject(const char *op, PlainFunction function, size_t length)
      : cell{.meaning = {.op = op}, .signature = findOp(op).signature(format)} {
    const RowSource source(cell);
    for (uint64_t number = 0; number < 8 * rowsAtOnce; ++number) {
      names.push_back({RowFamily::Normal, length, number});
      rows.push_back(source.valuesOf(names.back()));
      Row row(length);
      apply(function, number, row);
      std::vector<Bits> &got = results.emplace_back(cell.signature.resultsInRow(length));
      for (size_t i = 0; i < got.size(); ++i)
        got[i] = format.nearest(row[i]) + (i % 2);
    }
  }

  void apply(PlainFunction function, size_t number, Row &row) const {
    std::ranges::transform(rows[number][0], row.begin(),
                           [](Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); });
    function(row);
  }

  const Format &format = findFormat("f32");
  Cell cell;
  std::vector<RowName> names;
  std::vector<RowValues> rows;
  std::vector<std::vector<Bits>> results;
};

void plain(benchmark::State &state, const char *op, PlainFunction function) {
  const Subject subject(op, function, state.range(0));
  Row row(state.range(0));
  while (state.KeepRunningBatch(std::ssize(subject.rows))) {
    for (size_t number = 0; number < subject.rows.size(); ++number) {
      subject.apply(function, number, row);
      benchmark::DoNotOptimize(row.data());
    }
  }
}

void judged(benchmark::State &state, const char *op, PlainFunction function) {
  const Subject subject(op, function, state.range(0));
  RowReference reference(subject.cell);
  reference.load(std::span(subject.rows).first(1));
  while (state.KeepRunningBatch(std::ssize(subject.rows))) {
    RowScorer scorer(subject.cell.signature, {});
    for (size_t number = 0; number < subject.rows.size(); ++number) {
      if (number % rowsAtOnce == 0)
        reference.load(std::span(subject.rows).subspan(number, rowsAtOnce));
      scorer.score(subject.names[number].input(), reference, number % rowsAtOnce, subject.results[number]);
    }
  }
  state.counters["to MPFR"] = static_cast<double>(reference.exactRows()) / static_cast<double>(state.iterations());
}

} // namespace

void addRowBenchmarks() {
  const std::map<const char *, PlainFunction> functions{
      {"sum", sum}, {"softmax", softmax}, {"rms_norm", rmsNorm}, {"layer_norm", layerNorm}};
  for (const auto &[op, function] : functions)
    for (const auto &[name, perform] : {std::pair("plain", &plain), std::pair("judged", &judged)})
      benchmark::RegisterBenchmark(fmt::format("rows/{}/{}", op, name).c_str(), perform, op, function)
          ->Args({1024})
          ->Args({10240})
          ->UseRealTime();
}

} // namespace ulpscope
