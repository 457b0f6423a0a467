#include "harness/gate/budgets_editor.h"

#include "core/text.h"

namespace ulpscope {

BudgetsEditor::BudgetsEditor(const std::string &path, const std::string &text)
    : original(text.empty() ? "format = 1\n" : text), file(parseSettings(path, original)) {
  if (!original.ends_with('\n'))
    original += mentions(original, "\r\n") ? "\r\n" : "\n";
  for (size_t at = 0; at < original.size(); ++at)
    if (original[at] == '\n')
      lineStarts.push_back(at + 1);
}

const toml::node *BudgetsEditor::find(const BudgetEntry &entry, const std::string &key) const {
  return file[entry.section][entry.index][key].node();
}

size_t BudgetsEditor::offsetOf(toml::source_position position) const {
  // A column is a character, and may be several bytes.
  const auto continuesCharacter = [&](size_t at) { return at < original.size() && (original[at] & 0xc0) == 0x80; };
  size_t offset = lineStarts.at(position.line - 1);
  for (size_t column = 1; column < position.column; ++column) {
    ++offset;
    while (continuesCharacter(offset))
      ++offset;
  }
  return offset;
}

std::string BudgetsEditor::valueOf(const BudgetEntry &entry, const std::string &key) const {
  const toml::source_region &region = find(entry, key)->source();
  std::string value = original.substr(offsetOf(region.begin), offsetOf(region.end) - offsetOf(region.begin));
  // `text` gives each new line the file's own ending.
  std::erase(value, '\r');
  return value;
}

void BudgetsEditor::set(const BudgetEntry &entry, const std::string &key, const std::string &value) {
  const toml::source_region &region = find(entry, key)->source();
  edits.push_back({offsetOf(region.begin), offsetOf(region.end), value});
}

void BudgetsEditor::dropItem(const toml::node &item) {
  const size_t end = offsetOf(item.source().end);
  const size_t begin = offsetOf(item.source().begin);
  size_t next = original.find_first_of(",]#", end);
  while (original[next] == '#')
    next = original.find_first_of(",]#", original.find('\n', next));
  const bool hasComma = original[next] == ',';
  const size_t rest = hasComma ? original.find_first_not_of(' ', next + 1) : next;
  // An item on a line of its own takes the line with it.
  const size_t lineStart = lineStarts.at(item.source().begin.line - 1);
  const bool startsLine = original.find_first_not_of(" \t", lineStart) == begin;
  if (startsLine && next == end && (original[rest] == '\n' || original[rest] == '\r')) {
    edits.push_back({lineStart, original.find('\n', rest) + 1, ""});
    return;
  }
  edits.push_back({begin, end, ""});
  edits.push_back({next, rest, ""});
}

void BudgetsEditor::editItems(const BudgetEntry &entry, const std::string &key, const ItemEdit &edit) {
  const toml::node &value = *find(entry, key);
  if (!value.is_array()) {
    if (const std::optional<std::string> text = edit(textsOf(value)))
      set(entry, key, "[" + *text + "]");
    return;
  }
  for (const toml::node &item : *value.as_array()) {
    const std::optional<std::string> text = edit(textsOf(item));
    if (text && text->empty())
      dropItem(item);
    else if (text)
      edits.push_back({offsetOf(item.source().begin), offsetOf(item.source().end), *text});
  }
}

void BudgetsEditor::put(const BudgetEntry &entry, const std::string &key, const std::string &value) {
  if (has(entry, key)) {
    set(entry, key, value);
    return;
  }
  const toml::source_region &region = find(entry, "lowering")->source();
  const bool isInline = file[entry.section][entry.index].as_table()->is_inline();
  const size_t place = isInline ? offsetOf(region.end) : lineStarts.at(region.end.line);
  const std::string field = fmt::format("{} = {}", key, value);
  edits.push_back({place, place, isInline ? ", " + field : field + "\n"});
}

void BudgetsEditor::add(const NewEntry &entry) {
  std::vector<std::string> fields;
  fields.reserve(entry.fields.size());
  for (const auto &[key, value] : entry.fields)
    fields.push_back(fmt::format("{} = {}", key, value));
  const toml::array *list = file[entry.section].as_array();
  if (list == nullptr || !list->back().as_table()->is_inline()) {
    edits.push_back(
        {original.size(), original.size(), fmt::format("\n[[{}]]\n{}\n", entry.section, joined(fields, "\n"))});
    return;
  }
  // TOML lets no [[section]] add to a list that is written in brackets.
  const size_t end = offsetOf(list->back().source().end);
  edits.push_back({end, end, ",\n  { " + joined(fields, ", ") + " }"});
}

std::string BudgetsEditor::text() const {
  std::vector<Edit> ordered = edits;
  std::ranges::stable_sort(ordered, {}, &Edit::begin);
  const std::string newline = mentions(original, "\r\n") ? "\r\n" : "\n";
  std::string text;
  size_t copied = 0;
  for (const Edit &edit : ordered) {
    text += original.substr(copied, edit.begin - copied);
    text += joined(split(edit.text, "\n"), newline);
    copied = edit.end;
  }
  return text + original.substr(copied);
}

} // namespace ulpscope
