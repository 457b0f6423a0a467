#include "harness/fuzz/fuzzer.h"

#include "core/text.h"
#include "corpus/mutations.h"
#include "drivers/lowerings.h"
#include "harness/inspect/workbench.h"
#include "harness/workers/progress.h"
#include "harness/workers/workers.h"

#include <deque>

namespace ulpscope {

// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(Fault, kind, special, cause, shape, batch, lanes, lane, got, want, other, laws, reason, others)
// NOLINTEND(misc-use-internal-linkage)

namespace {

/// A vector's, or for a program the length of its batches.
struct Shape {
  std::vector<int> vector;
  size_t batch = 0;
};

std::vector<Shape> shapesFor(const std::vector<Cell> &cells) {
  const auto outside = std::ranges::find_if(cells, [](const Cell &cell) { return cell.code.isOutside(); });
  const Code &code = (outside != cells.end() ? *outside : cells[0]).code;
  const size_t batch = code.as<Code::Command>().batch;
  if (code.is<Code::Command>() && batch == 0)
    return {{.batch = 1},    {.batch = 3},     {.batch = 16},     {.batch = 67},
            {.batch = 1024}, {.batch = 32769}, {.batch = 1 << 20}};
  if (!code.is<Code::BareOp>() || !code.vector.empty())
    return {{code.vector, batch}};
  if (std::ranges::all_of(cells, [](const Cell &cell) { return cell.signature.hasComplex(); }))
    return {{}};
  // They have thousands of cells.
  if (std::ranges::none_of(cells, [](const Cell &cell) { return findOp(cell.meaning.op).isMath(); }))
    return {{}, {{4}}, {{2, 3}}};
  return {{}, {{4}}, {{1}}, {{3}}, {{2, 3}}, {{8}}, {{67}}};
}

/// Lower for the better example: few lanes, a familiar type, a simple input. It is a total order, so that the order in
/// which workers reply does not matter.
auto plainness(const Cell &cell, const Fault &example) {
  const std::array familiar{"f32", "i32", "f64", "i64", "f16"};
  const auto familiarity = std::ranges::find(familiar, cell.type()) - familiar.begin();
  uint64_t sum = 0;
  for (size_t i = 0; i < cell.signature.arity(); ++i)
    sum += complexity(*cell.signature.operands[i], example.input()[i]);
  return std::tuple(example.shape.size(), cell.code.lanes(), cell.code.as<Code::Command>().batch, familiarity, sum,
                    cell, example.lanes, example.lane, example.laws, example.reason, example.others);
}

Fault crashOf(const Cell &cell, const Outcome &outcome) {
  const std::vector<std::string> values(cell.signature.wholeOperands().size() - cell.code.constants.size(), "1");
  return {.kind = Fault::Kind::Crash,
          .shape = cell.code.vector,
          .batch = cell.code.as<Code::Command>().batch,
          .lanes = {inputFor(cell, values)},
          .reason = outcome.reason};
}

/// Whether the cell's target has vectors of its shape.
bool hasShape(const Cell &cell) {
  const std::span<const size_t> lengths = findLowering(cell.code.lowering).backend->vectorLengths;
  if (cell.signature.hasComplex())
    return false;
  return lengths.empty() || (cell.code.vector.size() == 1 && contains(lengths, cell.code.lanes()));
}

/// Of a conversion: the type that its code is written for, which is the narrower float. Empty for any other op.
std::string smallEnd(const Cell &cell) {
  const Format &source = *cell.signature.operands[0];
  const Format &result = *cell.signature.result;
  if (cell.meaning.to == nullptr)
    return "";
  return std::string(!result.isFloat() || (source.isFloat() && source.width < result.width) ? source.name
                                                                                            : result.name);
}

class FaultGroups {
public:
  void add(Cell cell, const Fault &example) {
    cell.code.vector = example.shape;
    const Key key{cell.opLabel(), smallEnd(cell), cell.code.lowering, cell.device.name, example.name(), example.cause};
    FaultGroup &group = groups.try_emplace(key, cell, example).first->second;
    if (plainness(cell, example) < plainness(group.cell, group.example))
      group = {cell, example, group.types};
    if (!contains(group.types, cell.typeLabel()))
      group.types.insert(std::ranges::upper_bound(group.types, cell.typeLabel()), cell.typeLabel());
  }

  std::vector<FaultGroup> list() const {
    std::vector<FaultGroup> all;
    // A law that breaks because another op is wrong is that op's finding, if it has one.
    for (const auto &[key, group] : groups)
      if ((group.example.kind != Fault::Kind::Law || !misclassifies(group.cell)) && !isToldByPart(key, group))
        all.push_back(group);
    return all;
  }

private:
  using Key = std::array<std::string, 6>;

  /// A norm has a special mismatch, or crashes, only where a part does.
  bool isToldByPart(Key key, const FaultGroup &group) const {
    const auto hasIt = [&](Part part) {
      key[0] = group.cell.entry(part).opLabel();
      return groups.contains(key);
    };
    const Part own = group.cell.part();
    const bool isOfCode = !group.example.hasResult() && own == Part::Imaginary;
    return (isOfCode && hasIt(Part::Real)) || (own == Part::Norm && (hasIt(Part::Real) || hasIt(Part::Imaginary)));
  }

  /// Whether this cell's lowering and device give a wrong result for any classification op.
  bool misclassifies(const Cell &cell) const {
    return std::ranges::any_of(groups, [&](const auto &entry) {
      const FaultGroup &other = entry.second;
      const bool sharesTarget =
          other.cell.code.lowering == cell.code.lowering && other.cell.device.name == cell.device.name;
      return sharesTarget && other.example.kind == Fault::Kind::Wrong && other.cell.signature.result->isBoolean();
    });
  }

  std::map<Key, FaultGroup> groups;
};

struct TrialOrder {
  uint64_t number = 0;
  /// As in `runTrial`.
  bool others = true;
};
ULPSCOPE_MESSAGE(TrialOrder, number, others)

/// Trials go through the cells in each shape in turn, which is one pass, and then begin again.
class Campaign {
public:
  Campaign(const std::vector<Cell> &cells, const TrialSettings &settings, std::optional<uint64_t> trials,
           std::optional<double> seconds)
      : cells(cells), settings(settings), shapes(shapesFor(cells)), pass(shapes.size() * cells.size()),
        limit(trials.value_or(seconds ? UINT64_MAX : pass)), seconds(seconds), progress(seconds.value_or(limit)) {}

  /// In a worker.
  std::vector<Fault> perform(const TrialOrder &order, Workspace &workspace) const {
    return runTrial(cellOf(order.number), order.number / cells.size(), settings, order.others, workspace);
  }

  std::optional<TrialOrder> next() {
    while (waiting.empty() && goesOn()) {
      const uint64_t number = begun++;
      if (!stopped.contains(number % pass))
        waiting.push_back({.number = number});
    }
    if (waiting.empty())
      return std::nullopt;
    const TrialOrder order = waiting.front();
    waiting.pop_front();
    return order;
  }

  void done(const TrialOrder &order, const Reply<std::vector<Fault>> &reply) {
    if (reply.stop && reply.blamed == otherKernel) {
      waiting.push_back({.number = order.number, .others = false});
      return;
    }
    const Cell cell = cellOf(order.number);
    const Outcome end = reply.stop.value_or(Outcome());
    Outcome &known = ends.try_emplace(order.number % cells.size(), end).first->second;
    if (end.measured() || (end.status == Status::Failed && !known.measured()))
      known = end;
    if (end.status == Status::Failed)
      groups.add(cell, crashOf(cell, end));
    if (end.status == Status::Unsupported || end.status == Status::Unavailable)
      stopped.insert(order.number % pass);
    if (end.status == Status::Unsupported && !cell.code.vector.empty() && hasShape(cell))
      unlowered[order.number % pass] = end;
    if (end.measured() && cell.code.vector.empty())
      workAsScalars.insert(order.number % cells.size());
    for (const Fault &fault : reply.value)
      groups.add(cell, fault);
    const double now = progress.seconds();
    progress.advance(seconds ? now - timeShown : 1, cell.label());
    timeShown = now;
  }

  FuzzOutcome outcome() const {
    FuzzOutcome outcome{.trials = begun};
    FaultGroups all = groups;
    for (const auto &[trial, end] : unlowered) {
      Fault fault = crashOf(cellOf(trial), end);
      fault.kind = Fault::Kind::Unlowered;
      if (workAsScalars.contains(trial % cells.size()))
        all.add(cellOf(trial), fault);
    }
    for (const FaultGroup &group : all.list()) {
      if (group.example.kind == Fault::Kind::Undecided)
        outcome.undecided.push_back(group);
      else
        outcome.findings.push_back(group);
    }
    for (const auto &[index, end] : ends)
      outcome.outcomes.emplace_back(cells[index], end);
    return outcome;
  }

private:
  Cell cellOf(uint64_t trial) const {
    Cell cell = cells[trial % cells.size()];
    const Shape &shape = shapes[trial % pass / cells.size()];
    cell.code.vector = shape.vector;
    if (auto *command = std::get_if<Code::Command>(&cell.code.source))
      command->batch = shape.batch;
    return cell;
  }

  bool goesOn() const {
    return begun < limit && stopped.size() < pass && progress.seconds() < seconds.value_or(INFINITY);
  }

  const std::vector<Cell> &cells;
  const TrialSettings &settings;
  std::vector<Shape> shapes;
  uint64_t pass;
  uint64_t limit;
  std::optional<double> seconds;
  Progress progress;
  double timeShown = 0;
  uint64_t begun = 0;
  /// Places in a pass that cannot run.
  std::set<uint64_t> stopped;
  std::deque<TrialOrder> waiting;
  /// By the index of the cell.
  std::map<size_t, Outcome> ends;
  std::set<size_t> workAsScalars;
  /// By the place in a pass.
  std::map<uint64_t, Outcome> unlowered;
  FaultGroups groups;
};

} // namespace

FuzzOutcome fuzz(const std::vector<Cell> &cells, const TrialSettings &settings, std::optional<uint64_t> trials,
                 std::optional<double> seconds, const PoolOptions &options) {
  Campaign campaign(cells, settings, trials, seconds);
  // A trial compiles its cell's siblings too.
  PoolOptions roomier = options;
  roomier.keptKernels *= 2;
  WorkerPool<TrialOrder, std::vector<Fault>> pool(std::bind_front(&Campaign::perform, &campaign), roomier);
  pool.drain(std::bind_front(&Campaign::next, &campaign), std::bind_front(&Campaign::done, &campaign));
  return campaign.outcome();
}

} // namespace ulpscope
