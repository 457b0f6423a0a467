// The groups of benchmarks that have a file of their own.
#pragma once

namespace ulpscope {

void addRowBenchmarks();

} // namespace ulpscope
