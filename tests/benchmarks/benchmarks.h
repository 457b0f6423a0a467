// The groups of benchmarks that have a file of their own.
#pragma once

namespace ulpscope {

void addCliffBenchmarks();
void addRowBenchmarks();

} // namespace ulpscope
