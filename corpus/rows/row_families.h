// The families that rows are drawn from.
#pragma once

#include "core/rows.h"

namespace ulpscope {

/// Those in which a careful kernel neither overflows nor meets a subnormal operand.
std::vector<RowFamily> usualFamilies();

/// The same on every machine. Not for a file's row.
std::vector<Bits> drawRow(const Format &format, const RowName &name);
/// For another operand that is a row, as that of a dot product.
std::vector<Bits> drawPartner(const Format &format, const RowName &name, size_t operand);
/// Weights between 0.5 and 1.5.
std::vector<Bits> drawWeights(const Format &format, size_t length, size_t operand);

} // namespace ulpscope
