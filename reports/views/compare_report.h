// A comparison as text, Markdown and JSON.
#pragma once

#include "reports/files/json.h"
#include "reports/model/compare.h"

namespace ulpscope {

enum class Detail : uint8_t { Summary, EachBinade };

std::string comparisonText(const Comparison &comparison, Detail detail = Detail::Summary);
std::string comparisonMarkdown(const Comparison &comparison, Detail detail = Detail::Summary);
Json comparisonJson(const Comparison &comparison);

} // namespace ulpscope
