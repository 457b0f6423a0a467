// The JSON form of a cell.
#pragma once

#include "core/cell.h"
#include "reports/files/json.h"

namespace ulpscope {

Json optionsJson(const Cell &cell);
/// Its signature has only the first operand.
Cell cellWith(const CellName &name, const Json &options);
/// From the labels of the operands' types, and last the result's.
void setSignature(Cell &cell, std::vector<std::string> types);

/// `op`, `result`, `type`, `lowering` and `device`.
Json cellNamesJson(const CellName &cell);
CellName cellNamesFromJson(const Json &json);

/// A cell's fields in a report, from `op` to `options`.
Json cellJson(const Cell &cell, const Outcome &outcome = {});
/// `operand_types` and `result_type`.
Json signatureJson(const Signature &signature);
/// From the fields of both.
Cell cellFromJson(const Json &json);
Outcome outcomeFromJson(const Json &json);

} // namespace ulpscope
