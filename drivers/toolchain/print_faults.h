// Mends what MLIR prints and cannot read again.
#pragma once

#include <boost/algorithm/string/replace.hpp>

#include <string>

namespace ulpscope {

/// A bare `vector.print` would take the next op's result for its operand.
inline std::string readableAgain(std::string text) {
  boost::replace_all(text, " vector.print\n", " vector.print punctuation <newline>\n");
  return text;
}

} // namespace ulpscope
