// The SQLite store of runs. Every method throws `UserError`, naming the file, and then has changed nothing.
#pragma once

#include "reports/model/run.h"

#include <filesystem>
#include <memory>

namespace SQLite {
class Database;
}

namespace ulpscope {

/// A cell's figures from one run on, until any of its results next changed.
struct HistoryPoint {
  int64_t run = 0;
  Status status = Status::Measured;
  std::optional<double> maxUlp;
  uint64_t specials = 0;
  /// Whether it was measured on the same inputs as in the run that is shown.
  bool sameInputs = true;
  std::optional<double> normalUlp;
  uint64_t wrong = 0;
  std::string digest;
  bool isExhaustive = false;

  bool operator==(const HistoryPoint &) const = default;
};

/// Hashes of all that a cell's figures depend on, and of the rules that it is judged by.
struct ReuseKey {
  std::string figures;
  std::string rules;
};

/// What lets a later run reuse a result.
struct Provenance {
  ReuseKey key;
  Judgement judgement;
};

struct Reusable {
  int64_t run = 0;
  Tally tally;
  Judgement judgement;
};

/// What may move a baseline.
struct StoreEvent {
  enum class Kind : uint8_t { Began, Finished, Accepted };

  int64_t run = 0;
  Kind kind = Kind::Finished;
  /// Of a gate that began: the name of its baseline.
  std::string baseline;
};

class Store {
public:
  enum class Access : uint8_t { Read, Write };

  /// `Write` makes the store if there is none, and brings an older one up to date.
  /// A file that is not a store, or is a newer one, is refused.
  Store(const std::filesystem::path &path, Access access);
  Store(const Store &) = delete;
  Store &operator=(const Store &) = delete;
  ~Store();

  /// Adds the run with any results that it has, and gives it its id.
  void add(Run &run);
  /// Results by their place in the run's plan.
  void addResults(int64_t run, const std::map<size_t, Result> &results, const std::map<size_t, Provenance> &provenance);
  /// Records `complete`, `passed`, and a gate's verdict.
  void finish(const Run &run);
  /// Records `accepted`.
  void accept(const Run &run);

  /// Without their results, oldest first.
  std::vector<Run> runs();
  /// One of `runs`, with all that it has.
  Run load(Run run);
  /// Oldest first.
  std::vector<StoreEvent> events();
  /// The ids of its results' measurements. Equal results have one.
  std::vector<int64_t> measurementsOf(int64_t run);
  /// Without its tally.
  Result summaryOf(int64_t measurement);
  Tally tallyOf(int64_t measurement);
  const std::string &path() const { return name; }
  std::map<size_t, Result> resultsOf(int64_t run);
  size_t countResults(int64_t run);
  /// The newest. With no `rules` in the key, any will do.
  std::optional<Reusable> findReusable(const ReuseKey &key);
  /// The worst inputs of this op, type and lowering in any run, newest first.
  std::vector<Input> worstInputs(const Cell &cell);
  /// For each result of `run`, in order: the points at which it changed, up to that run.
  std::vector<std::vector<HistoryPoint>> history(const Run &run);

private:
  template <typename Work> auto guarded(Work work);
  template <typename Work> void writing(Work work);
  /// 0 if it is empty.
  int version();
  void migrate();
  /// What an older store tells of them: it has each run's events at that run's place.
  std::vector<StoreEvent> eventsOfRuns();
  void insertEvent(const StoreEvent &event);
  void insertGate(const Run &run);
  void readGate(Run &run);
  void insertResult(int64_t run, size_t position, const Result &result);

  std::string name;
  std::unique_ptr<SQLite::Database> database;
};

} // namespace ulpscope
