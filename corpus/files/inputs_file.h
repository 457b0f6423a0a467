// A user's file of inputs, read once, and parsed once for all the cells with the same operands.
#pragma once

#include "corpus/files/input_list.h"

#include <map>
#include <memory>
#include <set>

namespace ulpscope {

class InputsFile {
public:
  struct Part {
    std::string name;
    std::string bytes;
  };

  /// Several are one for each operand.
  explicit InputsFile(std::vector<Part> given);
  /// Reads each path once, since it may be a pipe.
  static std::shared_ptr<InputsFile> read(const std::vector<std::string> &paths);

  std::string name() const;
  /// Of its first part.
  std::string hash() const;
  /// Those that its sections are for.
  std::set<std::string> namedOps() const;
  /// `op` is as a section of the file names it. The list lasts as long as the file. Throws `UserError`.
  std::shared_ptr<const InputList> inputsFor(std::string_view op, Signature signature);

private:
  std::vector<Part> parts;
  bool dependsOnOp = false;
  std::map<std::pair<std::string, Signature>, std::shared_ptr<const InputList>> parsed;
};

} // namespace ulpscope
