#include "harness/plan/symbols.h"

#include "core/text.h"
#include "drivers/host/library.h"
#include "harness/workers/workers.h"
#include "oracles/ops/c_names.h"
#include "oracles/ops/complex_ops.h"

#include <boost/algorithm/string/replace.hpp>

namespace ulpscope {
namespace {

using Names = std::vector<std::string>;

/// One value of `--symbol`.
struct Entry {
  explicit Entry(const std::string &text) : name(text) {
    if (const size_t equals = text.find('='); equals != std::string::npos) {
      op = findOp(text.substr(0, equals)).name;
      name = text.substr(equals + 1);
    }
    const std::string rest = boost::replace_all_copy(boost::replace_all_copy(name, "{op}", "-"), "{f}", "-");
    if (rest.empty() || rest.find_first_of("{}=, ") != std::string::npos)
      throw UserError(
          "--symbol {}: write NAME or OP=NAME, where a name may hold {{op}} and {{f}}; repeat the flag for more", text);
  }

  bool isForOneOp() const { return op.empty() && !mentions(name, "{op}"); }

  /// Empty if it is for any.
  std::string op;
  std::string name;
};

/// In the order in which they are looked for. A pair for the op comes instead of every pattern.
Names candidatesFor(const Cell &cell, const std::vector<Entry> &entries) {
  const bool hasPair = std::ranges::count(entries, cell.meaning.op, &Entry::op) != 0;
  Names names;
  for (const Entry &entry : entries) {
    if (entry.op != (hasPair ? cell.meaning.op : ""))
      continue;
    const std::string typed = boost::replace_all_copy(entry.name, "{f}", suffixInC(cell.type()));
    for (const std::string &stem : {stemInC(cell.meaning.op), cell.meaning.op})
      if (const std::string name = boost::replace_all_copy(typed, "{op}", stem); !contains(names, name))
        names.push_back(name);
  }
  if (names.empty())
    throw UserError("no --symbol is for {0}: add --symbol {0}=NAME, or a pattern with {{op}}", cell.meaning.op);
  return names;
}

/// In a worker, since loading a library runs its code.
Names definedAmong(const Names &names, const Code &code) {
  const auto look = [&](Workspace &workspace) {
    Names defined;
    for (const std::shared_ptr<Library> &library : librariesOf(workspace.compiler, code))
      std::ranges::copy_if(names, std::back_inserter(defined),
                           [&](const std::string &name) { return library->find(name) != nullptr; });
    return defined;
  };
  return names.empty() ? Names() : isolated(look).value;
}

} // namespace

Names opsOfSymbols(const Names &symbols) {
  Names ops;
  for (const std::string &text : symbols) {
    const Entry entry(text);
    if (entry.op.empty())
      return {};
    ops.push_back(entry.op);
  }
  return ops;
}

void requireOneUseOfEachSymbol(const std::vector<Cell> &subjects) {
  std::map<std::string, const Cell *> users;
  for (const Cell &cell : subjects) {
    const std::string &name = cell.code.as<Code::Symbol>().name;
    const Cell &first = *users.try_emplace(name, &cell).first->second;
    const bool differs = first.meaning.op != cell.meaning.op || first.meaning.derivative != cell.meaning.derivative;
    if (!name.empty() && (differs || first.signature != cell.signature))
      throw UserError(
          "--symbol is one op in one type: give --op and --type, and for a conversion --to. For more than {}, "
          "write a pattern with {{op}} for the op and {{f}} for C's suffix of the type",
          name);
  }
}

void assignSymbols(const Names &symbols, std::vector<Cell> &subjects) {
  const std::vector<Entry> entries(symbols.begin(), symbols.end());
  if (entries.size() > 1 && std::ranges::any_of(entries, &Entry::isForOneOp))
    throw UserError("with more than one --symbol, write each as OP=NAME, or as a pattern with {{op}}");
  for (const Entry &entry : entries)
    if (!entry.op.empty() && std::ranges::count(entries, entry.op, &Entry::op) > 1)
      throw UserError("--symbol names two functions for {}: measure each in a run of its own, with --name", entry.op);
  Names inDoubt;
  for (const Cell &cell : subjects)
    if (const Names names = candidatesFor(cell, entries); names.size() > 1)
      std::ranges::copy(names, std::back_inserter(inDoubt));
  const Names defined = subjects.empty() ? Names() : definedAmong(inDoubt, subjects[0].code);
  for (Cell &cell : subjects) {
    const Names names = candidatesFor(cell, entries);
    const auto found = std::ranges::find_first_of(names, defined);
    // Where none is defined, the cell fails by the first.
    cell.code.source = Code::Symbol{found != names.end() ? *found : names[0]};
  }
  requireOneUseOfEachSymbol(subjects);
}

} // namespace ulpscope
