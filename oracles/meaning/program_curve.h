// The curve of a program.
#pragma once

#include "core/program.h"
#include "oracles/ops/curve.h"

#include <memory>

namespace ulpscope {

/// For a program with no named function in it. Null unless it takes one real float and gives one.
std::shared_ptr<Curve> curveOf(const Program &program, const Signature &signature);

} // namespace ulpscope
