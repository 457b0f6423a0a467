#include "reports/files/profile_csv.h"

#include "core/text.h"
#include "core/value.h"
#include "oracles/score/grid.h"
#include "reports/files/table.h"

namespace ulpscope {
namespace {

/// Its value as a double, which any reader takes.
std::string numberText(const Format &format, Bits bits) {
  return format.isFloat() ? fmt::to_string(format.toDouble(bits)) : valueText(format, bits);
}

std::vector<std::string> rowOf(const Result &result, const Grid &grid, const Bin &bin) {
  const Cell &cell = result.cell;
  const Signature &signature = cell.signature;
  std::vector<std::string> row{
      cell.meaning.op,      cell.meaning.result, cell.type(),     signature.allSigned().resultLabel(),
      cell.name().rounding, cell.code.lowering,  cell.device.name};
  row.emplace_back(result.omits.isPooled ? "" : regionName(bin.region));
  const std::vector<Range> ranges = grid.ranges(bin.index);
  for (size_t i = 0; i < 2; ++i) {
    row.push_back(i < ranges.size() ? numberText(*signature.operands[i], ranges[i].low) : "");
    row.push_back(i < ranges.size() ? numberText(*signature.operands[i], ranges[i].high) : "");
  }
  row.push_back(result.hasBinCounts() ? fmt::to_string(bin.count) : "");
  row.push_back(!result.omits.isBrief || countsWrong(cell) ? fmt::to_string(bin.wrong) : "");
  const std::string figure = bin.worst.exists() && signature.result->isFloat() ? fmt::to_string(bin.worst.ulp) : "";
  row.push_back(signature.isOfRows() ? "" : figure);
  row.push_back(bin.worst.exists() && !result.omits.isBrief ? joined(operandTexts(signature, bin.worst.at.input), " ")
                                                            : "");
  for (const uint64_t count : bin.special)
    row.push_back(fmt::to_string(count));
  row.push_back(cell.meaning.derivative ? fmt::to_string(*cell.meaning.derivative) : "");
  const auto [least, most] = lengthsOfBin(bin.index);
  if (signature.isOfRows())
    row.insert(row.end(),
               {rowFamilyNames.at(bin.index / lengthBands), fmt::to_string(least), fmt::to_string(most), figure});
  else
    row.resize(row.size() + 4);
  return row;
}

} // namespace

void writeProfileCsv(std::ostream &out, const Run &run) {
  Table table({"op", "result", "type", "result_type", "rounding", "lowering", "device", "region", "low", "high",
               "second_low", "second_high", "inputs", "wrong", "max_ulp", "worst_operands"});
  table.rows[0].insert(table.rows[0].end(), specialNames.begin(), specialNames.end());
  table.rows[0].insert(table.rows[0].end(), {"derivative", "family", "least_length", "most_length", "max_scaled"});
  out << table.csv();
  for (const Result &result : run.results) {
    const Grid grid(result.cell.signature);
    table.rows.clear();
    for (const Bin &bin : result.tally.profile.bins())
      table.add(rowOf(result, grid, bin));
    out << table.csv();
  }
}

} // namespace ulpscope
