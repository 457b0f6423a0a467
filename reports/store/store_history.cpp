// What the store knows of a cell from earlier runs.
#include "core/value.h"
#include "oracles/score/tally_codec.h"
#include "reports/files/gate_json.h"
#include "reports/store/store_rows.h"

namespace ulpscope {
namespace {

/// A cell's history follows it from one toolchain to the next, whose path may change every night.
using HistoryKey = std::pair<CellName, std::vector<std::string>>;

} // namespace

std::optional<Reusable> Store::findReusable(const ReuseKey &key) {
  return guarded([&]() -> std::optional<Reusable> {
    SQLite::Statement row = prepared(
        *database,
        "SELECT run, judgement, bytes, tallies.hash FROM reusable JOIN measurements ON measurements.id = measurement "
        "JOIN tallies ON tallies.id = tally WHERE figures = ? AND ? IN ('', rules) ORDER BY run DESC",
        key.figures, key.rules);
    if (!row.executeStep())
      return std::nullopt;
    // Measuring it again repairs a damaged one.
    const std::optional<std::string> bytes = unpackedTally(row.getColumn(2).getString(), row.getColumn(3).getString());
    if (!bytes)
      return std::nullopt;
    return Reusable{.run = row.getColumn(0),
                    .tally = decodeTally(*bytes),
                    .judgement = judgementFromJson(Json::parse(row.getColumn(1).getString()))};
  });
}

std::vector<Input> Store::worstInputs(const Cell &cell) {
  const Signature &signature = cell.signature;
  return guarded([&] {
    std::vector<Input> inputs;
    SQLite::Statement row =
        prepared(*database,
                 "SELECT DISTINCT value->>'$.worst.operands' AS operands FROM measurements, json_each(summary) "
                 "WHERE measurements.id IN (SELECT measurement FROM results WHERE cell IN (SELECT id FROM cells WHERE "
                 "op = ? AND result = ? AND type = ? AND lowering = ?)) "
                 "AND key IN ('normal', 'subnormal') AND operands IS NOT NULL ORDER BY measurements.id DESC LIMIT 256",
                 cell.meaning.op, cell.meaning.result, cell.type(), cell.code.lowering);
    while (row.executeStep())
      if (const Json operands = Json::parse(row.getColumn(0).getString());
          operands.size() == signature.wholeOperands().size())
        inputs.push_back(parseOperands(signature, operands));
    return inputs;
  });
}

std::vector<std::vector<HistoryPoint>> Store::history(const Run &run) {
  return guarded([&] {
    std::vector<std::vector<HistoryPoint>> series(run.results.size());
    std::unordered_map<int64_t, size_t> places;
    std::map<HistoryKey, size_t> wanted;
    for (size_t place = 0; place < run.results.size(); ++place)
      wanted[{run.results[place].cell.name(), lastingFlagsOf(run.results[place].cell)}] = place;
    for (SQLite::Statement row(*database, "SELECT * FROM cells"); row.executeStep();) {
      const CellInputs stored = cellFromRow(row, 1);
      const auto found = wanted.find({stored.cell, stored.options});
      if (found != wanted.end())
        places[row.getColumn(0).getInt64()] = found->second;
    }
    std::vector<int64_t> latest(series.size());
    SQLite::Statement point(
        *database, "SELECT status, max_ulp, (SELECT total(value) FROM json_each(summary, "
                   "'$.special')), summary->>'input_set', summary->>'$.normal.max_ulp', "
                   "summary->>'wrong', summary->>'digest', summary->>'coverage' FROM measurements WHERE id = ?");
    SQLite::Statement row = prepared(*database,
                                     "SELECT run, cell, measurement FROM results WHERE run <= ?1 AND run IN (SELECT id "
                                     "FROM runs WHERE shards = 1 OR id = ?1) ORDER BY run",
                                     run.id);
    while (row.executeStep()) {
      const auto found = places.find(row.getColumn(1).getInt64());
      const int64_t measurement = row.getColumn(2);
      if (found == places.end() || std::exchange(latest[found->second], measurement) == measurement)
        continue;
      point.reset();
      point.bind(1, measurement);
      point.executeStep();
      const auto figure = [&](int column) {
        return point.isColumnNull(column) ? std::nullopt : std::optional(point.getColumn(column).getDouble());
      };
      const Coverage coverage{.kind = point.isColumnNull(7) ? InputKind::Sampled
                                                            : parseInputKind(point.getColumn(7).getString()),
                              .inputSet = point.getColumn(3).getString()};
      std::vector<HistoryPoint> &points = series[found->second];
      HistoryPoint next{.run = points.empty() ? 0 : points.back().run,
                        .status = parseStatus(point.getColumn(0).getString()),
                        .maxUlp = figure(1),
                        .specials = static_cast<uint64_t>(point.getColumn(2).getDouble()),
                        .sameInputs = coverage.inputSet == run.results[found->second].coverage.inputSet,
                        .normalUlp = figure(4),
                        .wrong = static_cast<uint64_t>(point.getColumn(5).getInt64()),
                        .digest = point.getColumn(6).getString(),
                        .isExhaustive = coverage.isExhaustive()};
      if (!points.empty() && next == points.back())
        continue;
      next.run = row.getColumn(0);
      points.push_back(next);
    }
    return series;
  });
}

} // namespace ulpscope
