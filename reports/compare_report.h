// A comparison as text, Markdown and JSON.
#pragma once

#include "reports/compare.h"

namespace ulpscope {

/// "in 0x1p-1:0x1.fffffep-1: ULP 0.5 → 3".
std::string shiftText(const Result &result, const Change::Shift &shift);

std::string comparisonText(const Comparison &comparison);
std::string comparisonMarkdown(const Comparison &comparison);
Json comparisonJson(const Comparison &comparison);

} // namespace ulpscope
