#include "oracles/ops/c_names.h"

#include "oracles/ops/complex_ops.h"

namespace ulpscope {

std::string stemInC(const std::string &op) {
  static const std::map<std::string, std::string> stems{
      {"absf", "fabs"},    {"powf", "pow"},     {"fpowi", "pown"},        {"remf", "fmod"},
      {"maxnumf", "fmax"}, {"minnumf", "fmin"}, {"maximumf", "fmaximum"}, {"minimumf", "fminimum"}};
  if (const Op *complex = complexOpNamed(op))
    return complex->complex->inC;
  return stems.contains(op) ? stems.at(op) : op;
}

std::string suffixInC(const std::string &type) {
  if (type == "f64")
    return "";
  return type == "f32" ? "f" : type;
}

const Op *opOfLibm(const std::string &symbol, const Format &type) {
  for (const std::string &name : opNames()) {
    const Op &op = findOp(name);
    const bool isInC = op.isMath() || op.isArith() || op.fixesSignOfZero;
    if (isInC && op.exact && stemInC(name) + suffixInC(std::string(type.name)) == symbol)
      return &op;
  }
  return nullptr;
}

} // namespace ulpscope
