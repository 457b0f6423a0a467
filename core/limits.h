// The sizes beyond which ulpscope refuses a request, all well above real use.
#pragma once

#include <cstdint>

namespace ulpscope::limits {

constexpr uint64_t exhaustiveInputs = uint64_t{1} << 32;
constexpr uint64_t samples = uint64_t{1} << 40;
constexpr uint64_t inputsFileBytes = uint64_t{1} << 30;
constexpr uint64_t rowsFileBytes = uint64_t{256} << 20;
constexpr uint64_t settingsFileBytes = uint64_t{16} << 20;
constexpr uint64_t reportFileBytes = uint64_t{1} << 30;
constexpr uint64_t kernelFileBytes = uint64_t{1} << 20;
constexpr uint64_t programFileBytes = uint64_t{16} << 20;
constexpr uint64_t formulaBytes = 4000;
constexpr uint64_t formulaDepth = 100;
constexpr uint64_t requestBytes = uint64_t{16} << 10;
constexpr uint64_t vectorLanes = 1024;
constexpr uint64_t vectorRank = 8;
constexpr uint64_t tensorElements = uint64_t{1} << 24;
constexpr uint64_t checkedElements = uint64_t{1} << 27;
constexpr uint64_t rowLength = uint64_t{1} << 20;
constexpr uint64_t programSteps = uint64_t{1} << 24;
constexpr uint64_t programInstructions = uint64_t{1} << 27;
constexpr uint64_t programScalars = uint64_t{1} << 24;
constexpr uint64_t programLanes = uint64_t{1} << 14;
constexpr uint64_t programRegisters = uint64_t{1} << 21;
constexpr uint64_t printedValues = uint64_t{1} << 22;
constexpr uint64_t callDepth = 1000;
constexpr uint64_t jobs = 1024;
constexpr uint64_t shards = 4096;

} // namespace ulpscope::limits
