#include "harness/measure/scheduler.h"

#include "core/activity.h"
#include "core/error.h"
#include "corpus/rows/row_set.h"
#include "harness/measure/every_lane.h"
#include "harness/measure/listed_results.h"
#include "harness/measure/search.h"
#include "harness/workers/progress.h"
#include "harness/workers/workers.h"

#include <deque>

namespace ulpscope {
namespace {

bool inBlocks(const Plan &plan, const Group &group) {
  return group.coverage.kind == InputKind::Exhaustive && group.inputs.size() > 1 << 16 &&
         Sweep::isQuickFor(plan.referenceFor(group));
}

uint64_t pieceSizeOf(const Group &group, bool isInBlocks) {
  constexpr uint64_t usual = uint64_t{1} << 22;
  if (const RowSet *rows = group.inputs.rows())
    return rows->rowsInPiece();
  if (group.coverage.kind == InputKind::Search)
    return searchPieceSize(group.inputs);
  if (group.coverage.kind == InputKind::File)
    return std::clamp(group.inputs.size() / 8, usual / 4, 8 * usual);
  // The parent merges a whole profile for each piece, and must keep up with 64 workers.
  if (group.inputs.hasDistinctSamples())
    return std::clamp((group.inputs.size() + 63) / 64, usual, 16 * usual);
  return isInBlocks ? 4 * usual : usual;
}

Compiled codeFor(const Group &group, int place, Workspace &workspace) {
  const Cell &cell = group.cells[place];
  if (cell.code.is<Code::Results>())
    return {.kernel = std::make_shared<ListedResults>(group.results, cell.signature)};
  Compiled code = workspace.compiled(cell);
  code.kernel = checkedInEveryLane(code.kernel, cell);
  return code;
}

/// A piece, as a worker is asked for it.
struct Order {
  size_t group = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  /// Places in the group.
  std::vector<int> cells;
};
ULPSCOPE_MESSAGE(Order, group, begin, end, cells)

struct Delivery {
  /// One for each cell of the order.
  std::vector<Outcome> outcomes;
  /// One for each of those that was measured.
  std::vector<std::string> parts;
};
ULPSCOPE_MESSAGE(Delivery, outcomes, parts)

class Scheduler {
public:
  Scheduler(const Plan &plan, const PieceWork<std::string> &work) : plan(plan), work(work), progress(prepare()) {}

  /// In a worker.
  Delivery perform(const Order &order, Workspace &workspace) const {
    Piece piece{
        .group = plan.groups[order.group], .begin = order.begin, .end = order.end, .activity = workspace.activity};
    Delivery delivery;
    // They keep the kernels alive, whatever the workspace drops.
    std::map<Cell, Compiled> held;
    for (const int place : order.cells) {
      workspace.activity.blame(place);
      const Cell &cell = piece.group.cells[place];
      // The entries of a complex result share one.
      const auto [entry, isNew] = held.try_emplace(cell.whole());
      if (isNew)
        entry->second = codeFor(piece.group, place, workspace);
      const Compiled &code = entry->second;
      delivery.outcomes.push_back(code.outcome);
      if (code.kernel)
        piece.cells.push_back({.kernel = code.kernel.get(), .place = place, .part = cell.part()});
    }
    workspace.activity.blame(Activity::noCell);
    if (!piece.cells.empty())
      delivery.parts = work.perform(piece);
    ensure(delivery.parts.size() == piece.cells.size(), "each cell of a piece gives a part");
    return delivery;
  }

  std::optional<Order> next() {
    if (waiting.empty() && upcoming < states.size())
      waiting.push_back(cutPiece());
    if (waiting.empty())
      return std::nullopt;
    Order order = waiting.front();
    waiting.pop_front();
    order.cells = liveCells(order.group);
    return order;
  }

  void done(const Order &order, const Reply<Delivery> &reply) {
    const Group &group = plan.groups[order.group];
    State &state = states[order.group];
    const std::string subject = group.cells[0].opLabel() + " " + group.cells[0].typeLabel();
    if (reply.stop) {
      if (reply.blamed == Activity::noCell)
        throw InternalError(fmt::format("for {}, {}", subject, reply.stop->reason));
      note(state.outcomes.at(reply.blamed), *reply.stop);
      waiting.push_back(order);
      return;
    }
    collect(order, reply.value);
    --state.unfinished;
    const bool isLast = state.unfinished == 0 && order.group < upcoming;
    const double cost = static_cast<double>(order.end - order.begin) * state.inputCost;
    progress.advance(isLast ? cost + compileCost : cost, subject);
    if (isLast)
      work.finish(group, state.outcomes);
  }

private:
  /// For the estimate, in inputs judged singly.
  static constexpr double compileCost = 1e6;
  static constexpr double costInBlock = 0.05;

  struct State {
    std::vector<Outcome> outcomes;
    /// Of the code that gave each cell its first part.
    std::map<int, std::string> fingerprints;
    uint64_t cursor = 0;
    uint64_t pieceSize = 0;
    double inputCost = 1;
    size_t unfinished = 0;
  };

  /// Returns the cost of the whole plan.
  double prepare() {
    double total = 0;
    for (const Group &group : plan.groups) {
      const bool isInBlocks = inBlocks(plan, group);
      states.push_back({.outcomes = std::vector<Outcome>(group.cells.size()),
                        .cursor = group.begin,
                        .pieceSize = pieceSizeOf(group, isInBlocks),
                        .inputCost = isInBlocks ? costInBlock : 1});
      if (group.settled.size() == group.cells.size())
        states.back().inputCost = 0;
      total += compileCost + (static_cast<double>(group.end - group.begin) * states.back().inputCost);
    }
    return total;
  }

  Order cutPiece() {
    State &state = states[upcoming];
    const uint64_t end = plan.groups[upcoming].end;
    Order order{.group = upcoming, .begin = state.cursor, .end = end};
    if (!liveCells(upcoming).empty())
      order.end = std::min(state.cursor + state.pieceSize, end);
    state.cursor = order.end;
    ++state.unfinished;
    if (order.end == end)
      ++upcoming;
    return order;
  }

  /// The first stop of a cell stands.
  static void note(Outcome &outcome, const Outcome &latest) {
    if (outcome.measured())
      outcome = latest;
  }

  void collect(const Order &order, const Delivery &delivery) {
    auto part = delivery.parts.begin();
    for (size_t i = 0; i < order.cells.size(); ++i) {
      State &state = states[order.group];
      const int place = order.cells[i];
      note(state.outcomes[place], delivery.outcomes[i]);
      // A toolchain or a library may be replaced while a run goes on.
      std::string &first = state.fingerprints.try_emplace(place, delivery.outcomes[i].fingerprint).first->second;
      if (first != delivery.outcomes[i].fingerprint)
        first.clear();
      state.outcomes[place].fingerprint = first;
      if (delivery.outcomes[i].measured())
        work.collect(plan.groups[order.group].position + place, *part++);
    }
  }

  std::vector<int> liveCells(size_t group) const {
    const State &state = states[group];
    std::vector<int> places;
    for (int place = 0; place < std::ssize(state.outcomes); ++place)
      if (state.outcomes[place].measured() && !plan.groups[group].settled.contains(place))
        places.push_back(place);
    return places;
  }

  const Plan &plan;
  const PieceWork<std::string> &work;
  std::vector<State> states;
  Progress progress;
  size_t upcoming = 0;
  /// Pieces to hand out before any new one.
  std::deque<Order> waiting;
};

} // namespace

void runPlanOnMessages(const Plan &plan, const PieceWork<std::string> &work, const PoolOptions &options) {
  Scheduler scheduler(plan, work);
  WorkerPool<Order, Delivery> pool(std::bind_front(&Scheduler::perform, &scheduler), options);
  pool.drain(std::bind_front(&Scheduler::next, &scheduler), std::bind_front(&Scheduler::done, &scheduler));
}

} // namespace ulpscope
