// The work of a run: groups of cells that share their inputs and their reference.
#pragma once

#include "harness/plan/selection.h"
#include "reports/model/run.h"
#include <set>

namespace ulpscope {

struct Group {
  InputSet inputs;
  Coverage coverage;
  /// This shard's part of the inputs.
  uint64_t begin = 0;
  uint64_t end = 0;
  std::vector<Cell> cells;
  /// The place of its first cell in the run.
  size_t position = 0;
  /// The places of the cells that need no sweep.
  std::set<int> settled;
  /// For a cell with `--results`: one for each input.
  std::shared_ptr<const InputList> results;
};

struct Plan {
  std::vector<Group> groups;
  OracleMode oracle = OracleMode::Auto;
  /// Whether figures may be taken from the store.
  bool reuses = false;
  Shard shard;
  /// Selected cells for which the file or the ranges hold no input. They are in no group.
  std::vector<CellName> withoutInputs;
  /// The same in every shard.
  std::string identity;
  /// Of the file of results, if there is one.
  std::string resultsHash;

  /// `selected` is ordered by op and type.
  Plan(const std::vector<Cell> &selected, InputRequest request, OracleMode oracle, Shard shard = {});
  Plan(const std::vector<Cell> &selected, const Request &request)
      : Plan(selected, request.inputs, request.oracle, request.shard) {
    reuses = request.reuses;
  }
  /// Makes one group of the entries of each complex result, so that they share their kernels and their reference.
  void joinEntries();
  std::vector<Cell> cells() const;
  Reference referenceFor(const Group &group) const;
};

} // namespace ulpscope
