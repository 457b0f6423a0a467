#include "oracles/meaning/branches.h"

namespace ulpscope {
namespace {

/// A selection comes after all that is inside its branches, so the earlier of two is the one to leave.
std::optional<Branch> commonTo(std::optional<Branch> a, std::optional<Branch> b, const Branches &branches) {
  while (a && b && a != b) {
    if (a->selection < b->selection)
      a = branches[a->selection];
    else
      b = branches[b->selection];
  }
  return a == b ? a : std::nullopt;
}

} // namespace

Branches branchesOf(const Program &program) {
  Branches branches(program.size());
  std::vector<bool> isUsed(program.size());
  for (size_t place = program.size(); place-- > 0;) {
    const Step &step = program[place];
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const size_t operand = step.operands[i];
      const bool isSide = step.kind == Step::Kind::Selection && i != 0;
      const std::optional<Branch> use = isSide ? Branch{place, i == 1} : branches[place];
      branches[operand] = isUsed[operand] ? commonTo(branches[operand], use, branches) : use;
      isUsed[operand] = true;
    }
  }
  return branches;
}

} // namespace ulpscope
