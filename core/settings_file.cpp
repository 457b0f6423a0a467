#include "core/settings_file.h"

#include <sstream>

namespace ulpscope {
namespace {

/// The place just after the string or the comment that begins here.
size_t endOfText(std::string_view text, size_t start) {
  const char opener = text[start];
  if (opener == '#')
    return std::min(text.find('\n', start), text.size());
  const std::string triple(3, opener);
  const std::string closer = text.substr(start).starts_with(triple) ? triple : std::string(1, opener);
  size_t place = start + closer.size();
  while (place < text.size() && !text.substr(place).starts_with(closer))
    place += opener == '"' && text[place] == '\\' ? 2 : 1;
  // A string of several lines may end in quotes of its own.
  return std::min(closer == triple ? text.find_first_not_of(opener, place) : place + 1, text.size());
}

/// toml++ limits how deeply values nest, but recurses once for each part of a dotted key.
void requireShallowKeys(const std::string &path, std::string_view text) {
  constexpr size_t mostParts = 16;
  size_t parts = 1;
  for (size_t place = 0; place < text.size();) {
    const char letter = text[place];
    if (letter == '\n' || letter == ',' || letter == '=')
      parts = 1;
    if (letter == '.' && ++parts > mostParts)
      throw UserError("{}:{}: a key has more than {} parts", path, std::ranges::count(text.substr(0, place), '\n') + 1,
                      mostParts);
    const bool beginsText = letter == '"' || letter == '\'' || letter == '#';
    place = beginsText ? endOfText(text, place) : place + 1;
  }
}

} // namespace

toml::table parseSettings(const std::string &path, std::string_view text, int knownFormat) {
  requireShallowKeys(path, text);
  toml::table table;
  try {
    table = toml::parse(text, path);
  } catch (const toml::parse_error &error) {
    throw UserError("{}:{}: {}", path, error.source().begin.line, error.description());
  }
  const toml::node *format = table.get("format");
  if (format != nullptr && !format->is_number())
    throw UserError("{}: format is a number, with no quotes", placeOf(*format));
  if (format != nullptr && (format->value_or(0) < 1 || format->value_or(0) > knownFormat))
    throw UserError("{}: this ulpscope reads format {}; a later format needs a newer ulpscope", placeOf(*format),
                    knownFormat);
  table.erase("format");
  return table;
}

std::string placeOf(const toml::node &node) {
  return fmt::format("{}:{}", node.source().path ? *node.source().path : "", node.source().begin.line);
}

std::vector<std::string> textsOf(const toml::node &node) {
  if (const toml::array *array = node.as_array()) {
    std::vector<std::string> texts;
    for (const toml::node &element : *array)
      std::ranges::copy(textsOf(element), std::back_inserter(texts));
    if (texts.empty())
      throw UserError("the list is empty");
    return texts;
  }
  if (node.is_string())
    return {node.as_string()->get()};
  if (node.is_integer())
    return {fmt::to_string(node.as_integer()->get())};
  if (node.is_floating_point())
    return {fmt::to_string(node.as_floating_point()->get())};
  if (node.is_boolean())
    return {fmt::to_string(node.as_boolean()->get())};
  throw UserError("expected a string, a number, true, false or a list");
}

std::string tomlString(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

} // namespace ulpscope
