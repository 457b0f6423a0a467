// What a user asked for, as typed values. Flags become this once, at the edge.
#pragma once

#include "corpus/input_set.h"
#include "harness/workers/process_pool.h"
#include "reports/model/run.h"

namespace ulpscope {

/// Lists of names, each of which is empty if its flag was not given.
struct Selection {
  /// It stands for every row of a table.
  static constexpr const char *all = "all";

  /// Ops, or groups of them.
  std::vector<std::string> ops;
  std::vector<std::string> types;
  /// Those of `types` that were given only as `complex<T>`.
  std::vector<std::string> complexTypes;
  /// Those of `--part`.
  std::vector<Part> entries;
  std::vector<std::string> lowerings;
  std::vector<std::string> devices;
  /// The result types of conversions.
  std::vector<std::string> to;
  std::vector<std::string> roundings;
  /// The options that its cells have in common.
  Cell common;
  /// As in `InputRequest`. A group of ops leaves out those that cannot take them.
  std::vector<std::string> ranges;
  /// As `--symbol` gave them.
  std::vector<std::string> symbols;
  /// Those of `--inputs-file`, which a function of rows takes as `--rows`.
  std::vector<std::string> inputFiles;
  /// Those of `--cells`. If there are any, they stand for this one.
  std::vector<Selection> parts;
  /// It is one of those, and so may have flags that only another can use.
  bool isPart = false;

  /// Its own ops and those of its parts.
  std::vector<std::string> namedOps() const {
    std::vector<std::string> names = ops;
    for (const Selection &part : parts)
      names.insert(names.end(), part.ops.begin(), part.ops.end());
    return names;
  }
};

/// Part `index` of `count`.
struct Shard {
  size_t index = 0;
  size_t count = 1;
};

struct Request {
  Selection selection;
  InputRequest inputs;
  OracleMode oracle = OracleMode::Auto;
  Shard shard;
  PoolOptions pool;
  bool reuses = false;
  std::string label;
  /// The flags of the selection and the inputs as they were given, which a run keeps.
  FlagValues flags;
};

} // namespace ulpscope
