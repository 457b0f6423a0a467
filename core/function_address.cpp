#include "core/function_address.h"

#include "core/secrets.h"
#include "core/text.h"

namespace ulpscope {

std::string withoutFunctionAddress(const std::string &command) {
  std::vector<std::string> parts = splitCommand(command);
  if (parts.empty() || !mentions(parts.back(), "ulpscope-functions/"))
    return command;
  parts.pop_back();
  return shellCommand(parts);
}

} // namespace ulpscope
