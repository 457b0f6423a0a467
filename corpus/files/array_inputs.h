// Takes arrays for a cell's inputs.
#pragma once

#include "corpus/files/input_list.h"
#include "corpus/files/npy.h"

#include <memory>

namespace ulpscope {

/// For one operand, all their values. For several: an array for each, or else one array with a column or a row for
/// each. The list reads the arrays where they are. `name` stands for them in its note.
std::shared_ptr<InputList> inputsOfArrays(const std::vector<Array> &arrays, const Signature &signature,
                                          const std::string &name);

} // namespace ulpscope
