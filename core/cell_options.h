// What a cell has beside its name. Each option is a row, which the flags, the JSON, the store and the page all follow.
#pragma once

#include "core/cell.h"

namespace ulpscope {

struct CellOption {
  using Texts = std::vector<std::string>;

  /// Its value in JSON, where the options stand in this order. `Shape` is a number, or a text such as "2x3".
  enum class Form : uint8_t { Count, Shape, List, Switch, Pairs, Text, Array };

  /// Its part in a cell's identity.
  enum class Identity : uint8_t {
    Value,
    /// It names a file, which the environment identifies by content. It is no part of a plan.
    File,
    /// The same, and its path may change every night while the cell stays the same.
    Tool,
  };

  /// Its flag, without the dashes.
  std::string name;
  /// What the flag's value is called; empty for a switch.
  std::string value;
  std::string help;
  std::string jsonKey;
  Form form = Form::Text;
  Identity identity = Identity::Value;
  /// Whether a page may choose it. Otherwise it comes from the server's own flags.
  bool isSafeFromPage = false;
  /// It is in the JSON even at its default.
  bool isAlwaysKept = false;
  /// It names code that would be loaded or run, so it is never taken from a store.
  bool runsCode = false;
  /// The flag is a list that selects cells, each of which has one value.
  bool selects = false;

  /// One text for each time that the flag would be given; "true" for a switch that is on.
  std::function<Texts(const Cell &)> get;
  /// Throws `UserError`.
  std::function<void(Cell &, const Texts &)> set;

  /// Nothing at its default.
  Texts given(const Cell &cell) const;
};

const std::vector<CellOption> &allCellOptions();

/// The flags that give a cell its options.
std::vector<std::string> optionFlagsOf(const Cell &cell);
/// Without those that may change every night while the cell stays the same.
std::vector<std::string> lastingFlagsOf(Cell cell);
/// Without the paths of files, nor what they held. A run's environment identifies those.
Cell withoutFiles(Cell cell);

std::string vectorShapeText(const std::vector<int> &shape);
std::vector<std::string> parseFastmath(std::string_view text);

} // namespace ulpscope
