// Changes values in a budgets file and adds entries to it, and leaves the rest of its text alone.
#pragma once

#include "core/settings_file.h"
#include "oracles/rules/budgets.h"

#include <functional>

namespace ulpscope {

struct NewEntry {
  std::string section;
  /// Keys, and their values in TOML.
  using Fields = std::vector<std::pair<std::string, std::string>>;
  Fields fields;
};

class BudgetsEditor {
public:
  /// `text` is a valid budgets file, or empty.
  BudgetsEditor(const std::string &path, const std::string &text);

  bool has(const BudgetEntry &entry, const std::string &key) const { return find(entry, key) != nullptr; }
  /// As it is written. The entry has the key.
  std::string valueOf(const BudgetEntry &entry, const std::string &key) const;
  /// The entry has the key, and it has not been set before. `value` is in TOML.
  void set(const BudgetEntry &entry, const std::string &key, const std::string &value);
  /// The TOML that replaces an item with these texts: none to keep it, and an empty one to drop it.
  using ItemEdit = std::function<std::optional<std::string>(const std::vector<std::string> &item)>;
  /// Like `set`, but it keeps the comments within a list. A value that is no list counts as its only item.
  void editItems(const BudgetEntry &entry, const std::string &key, const ItemEdit &edit);
  /// Like `set`, but a key that the entry lacks is put beside `lowering`, which it has.
  void put(const BudgetEntry &entry, const std::string &key, const std::string &value);
  void add(const NewEntry &entry);

  std::string text() const;

private:
  struct Edit {
    size_t begin = 0;
    size_t end = 0;
    std::string text;
  };

  const toml::node *find(const BudgetEntry &entry, const std::string &key) const;
  size_t offsetOf(toml::source_position position) const;
  void dropItem(const toml::node &item);

  std::string original;
  toml::table file;
  std::vector<size_t> lineStarts{0};
  std::vector<Edit> edits;
};

} // namespace ulpscope
