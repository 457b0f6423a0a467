#include "core/cell_options.h"

#include "core/error.h"
#include "core/function_address.h"
#include "core/limits.h"
#include "core/secrets.h"
#include "core/text.h"
#include "core/value.h"

#include <fmt/format.h>
#include <set>

namespace ulpscope {
namespace {

using Texts = CellOption::Texts;
using enum CellOption::Form;
using enum CellOption::Identity;

Texts unlessEmpty(const std::string &text) { return text.empty() ? Texts() : Texts{text}; }

const std::string &only(const std::string &flag, const Texts &texts) {
  if (texts.size() != 1)
    throw UserError("--{} takes one value, and was given {}", flag, texts.size());
  return texts[0];
}

std::vector<int> parseVectorShape(std::string_view text) {
  std::vector<int> shape;
  uint64_t lanes = 1;
  for (const std::string &extent : split(text, "x")) {
    shape.push_back(static_cast<int>(parseCount("a vector's width", extent, 1, limits::vectorLanes)));
    lanes *= shape.back();
    if (lanes > limits::vectorLanes || shape.size() > limits::vectorRank)
      throw UserError("a vector has at most {} dimensions and {} lanes, not {}", limits::vectorRank,
                      limits::vectorLanes, text);
  }
  return shape;
}

Texts getConstants(const Cell &cell) {
  Texts texts;
  for (const auto &[index, value] : cell.code.constants)
    texts.push_back(fmt::format("{}={}", index, value));
  return texts;
}

void setConstants(Cell &cell, const Texts &texts) {
  for (const std::string &text : texts) {
    const auto refusal = [&] { return UserError("--constant {}: write INDEX=VALUE, once for an operand", text); };
    const size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw refusal();
    const size_t index = parseCount("an operand's index", text.substr(0, equals), 0, maxOperands - 1);
    if (!cell.code.constants.emplace(index, text.substr(equals + 1)).second)
      throw refusal();
  }
}

template <typename Source> void setOutsideCode(Cell &cell, const std::string &text) {
  if (cell.code.isOutside() && !cell.code.is<Source>())
    throw UserError("--symbol, --command and --results each name the code under test: give one");
  cell.code.source = Source{text};
}

void setBatch(Cell &cell, const std::string &text) {
  if (!cell.code.is<Code::Command>())
    throw UserError("--batch needs --command");
  std::get<Code::Command>(cell.code.source).batch = parseCount("--batch", text, 1, limits::tensorElements);
}

void setComplexRange(Cell &cell, const std::string &text) {
  requireKnown("complex range", text, {"improved", "basic", "none"});
  cell.code.complexRange = text;
}

void setEpsilon(Cell &cell, const std::string &text) {
  parseAmount("--epsilon", text);
  cell.meaning.rows.epsilon = text;
}

/// Completes the row of an option that has one value, which is empty if it is not given.
CellOption single(CellOption row, std::function<std::string(const Cell &)> get,
                  std::function<void(Cell &, const std::string &)> set) {
  row.get = [get = std::move(get)](const Cell &cell) { return unlessEmpty(get(cell)); };
  row.set = [set = std::move(set), flag = row.name](Cell &cell, const Texts &texts) { set(cell, only(flag, texts)); };
  return row;
}

CellOption textIn(std::string Code::*field, const CellOption &row) {
  return single(
      row, [field](const Cell &cell) { return cell.code.*field; },
      [field](Cell &cell, const std::string &text) { cell.code.*field = text; });
}

// clang-format off
std::vector<CellOption> makeOptions() {
  using Given = const std::string &;
  return {
    single({.name = "vector", .value = "N", .help = "apply the op to vector<NxT>; NxM is 2-D",
            .jsonKey = "vector", .form = Shape, .isSafeFromPage = true},
      [](const Cell &cell) { return vectorShapeText(cell.code.vector); },
      [](Cell &cell, Given text) { cell.code.vector = parseVectorShape(text); }),
    {.name = "fastmath", .value = "FLAGS", .help = "fast-math flags on the op, such as afn or nnan,ninf",
     .jsonKey = "fastmath", .form = List, .isSafeFromPage = true,
     .get = [](const Cell &cell) { return unlessEmpty(joined(cell.code.fastmath, ",")); },
     .set = [](Cell &cell, const Texts &texts) { cell.code.fastmath = parseFastmath(joined(texts, ",")); }},
    single({.name = "ftz", .help = "flush subnormals in the kernel", .jsonKey = "ftz", .form = Switch, .isSafeFromPage = true},
      [](const Cell &cell) { return cell.code.ftz ? "true" : ""; },
      [](Cell &cell, Given text) { cell.code.ftz = text == "true"; }),
    single({.name = "opt-level", .value = "N", .help = "LLVM's optimisation level, 0 to 3 (2)",
            .jsonKey = "opt_level", .form = Count, .isSafeFromPage = true, .isAlwaysKept = true},
      [](const Cell &cell) { return std::to_string(cell.code.optLevel); },
      [](Cell &cell, Given text) { cell.code.optLevel = static_cast<int>(parseCount("--opt-level", text, 0, 3)); }),
    single({.name = "cpu", .value = "NAME", .help = "generate code for this CPU, not the host's",
            .jsonKey = "cpu", .isSafeFromPage = true},
      [](const Cell &cell) { return cell.device.cpu; },
      [](Cell &cell, Given text) { cell.device.cpu = text == "native" ? "" : text; }),
    {.name = "constant", .value = "INDEX=VALUE", .help = "make an operand a literal; operands count from 0",
     .jsonKey = "constants", .form = Pairs, .isSafeFromPage = true, .get = getConstants, .set = setConstants},
    textIn(&Code::mlirOpt, {.name = "mlir-opt", .value = "PROGRAM",
      .help = "lower with this build of MLIR, not the linked one", .jsonKey = "mlir_opt", .identity = Tool}),
    textIn(&Code::libdevice, {.name = "libdevice", .value = "FILE",
      .help = "NVIDIA's libdevice.10.bc", .jsonKey = "libdevice", .identity = Tool}),
    textIn(&Code::pipeline, {.name = "pipeline", .value = "TEXT",
      .help = "your own passes, as the lowering custom", .jsonKey = "pipeline"}),
    single({.name = "kernel", .value = "FILE", .help = "your own function, judged against --op, --spec or else its own meaning",
            .jsonKey = "kernel", .identity = File},
      [](const Cell &cell) { return cell.kernelFile().path; },
      [](Cell &cell, Given text) { cell.kernelFile().path = text; }),
    single({.name = "func", .value = "NAME", .help = "which function of the kernel's file", .jsonKey = "func"},
      [](const Cell &cell) { return cell.kernelFile().function; },
      [](Cell &cell, Given text) { cell.kernelFile().function = text; }),
    single({.name = "spec", .value = "TEXT", .help = "what should come out: a formula in x, y, z and w, or FILE.mlir[:FUNC]",
            .jsonKey = "spec", .identity = File, .isSafeFromPage = true},
      [](const Cell &cell) { return cell.meaning.spec.text; },
      [](Cell &cell, Given text) { cell.meaning.spec.text = text; }),
    single({.name = "derivative", .value = "N", .help = "judge against the derivative by this operand, counted from 0",
            .jsonKey = "derivative", .form = Count, .isSafeFromPage = true},
      [](const Cell &cell) { return cell.meaning.derivative ? std::to_string(*cell.meaning.derivative) : ""; },
      [](Cell &cell, Given text) { cell.meaning.derivative = parseCount("--derivative", text, 0, maxOperands - 1); }),
    single({.name = "reference", .value = "MEANING", .help = "what a kernel means: reals, or stepwise to round each op",
            .jsonKey = "reference", .isSafeFromPage = true},
      [](const Cell &cell) { return cell.meaning.reading ? readingName(*cell.meaning.reading) : ""; },
      [](Cell &cell, Given text) { cell.meaning.reading = parseName<Reading>(readingNames, "reference", text); }),
    single({.name = "complex-range", .value = "NAME", .help = "how complex division is lowered: improved, basic or none",
            .jsonKey = "complex_range", .isSafeFromPage = true},
      [](const Cell &cell) { return cell.code.complexRange; }, setComplexRange),
    single({.name = "expand-complex", .help = "run convert-complex-to-standard first; the lowering takes its math ops",
            .jsonKey = "expand_complex", .form = Switch, .isSafeFromPage = true},
      [](const Cell &cell) { return cell.code.expandsComplex ? "true" : ""; },
      [](Cell &cell, Given text) { cell.code.expandsComplex = text == "true"; }),
    single({.name = "epsilon", .value = "E", .help = "what rms_norm and layer_norm add under the root (0)",
            .jsonKey = "epsilon", .isSafeFromPage = true},
           [](const Cell &cell) { return cell.meaning.rows.epsilon; }, setEpsilon),
    {.name = "weights", .value = "FILE", .help = "a .npy file of a norm's weights, or random; again for a bias",
     .jsonKey = "weights", .form = Array, .identity = Tool,
     .get = [](const Cell &cell) { return cell.meaning.rows.weights; },
     .set = [](Cell &cell, const Texts &texts) { cell.meaning.rows.weights = texts; }},
    {.name = "rows", .value = "FILE", .help = "take the rows from a .npy file, or from one for each operand",
     .jsonKey = "rows", .form = Array, .identity = Tool,
     .get = [](const Cell &cell) { return cell.meaning.rows.files; },
     .set = [](Cell &cell, const Texts &texts) { cell.meaning.rows.files = texts; }},
    single({.name = "to", .value = "LIST", .help = "a conversion's result types (all)",
            .jsonKey = "to", .isSafeFromPage = true, .selects = true},
      [](const Cell &cell) { return std::string(cell.meaning.to != nullptr ? cell.meaning.to->name : ""); },
      [](Cell &cell, Given text) { cell.meaning.to = &findFormat(text); }),
    single({.name = "rounding", .value = "LIST", .help = "modes of truncf or outside code, such as downward; default, or all",
            .jsonKey = "rounding", .isSafeFromPage = true, .selects = true},
      [](const Cell &cell) { return cell.meaning.rounding ? roundingName(*cell.meaning.rounding) : ""; },
      [](Cell &cell, Given text) { cell.meaning.rounding = parseRounding(text); }),
    {.name = "library", .value = "LIBRARY", .help = "a shared library for calls to resolve in, ahead of libm; repeatable",
     .jsonKey = "libraries", .form = Array, .identity = Tool, .runsCode = true,
     .get = [](const Cell &cell) { return cell.code.libraries; },
     .set = [](Cell &cell, const Texts &texts) { cell.code.libraries = texts; }},
    textIn(&Code::vectorLibrary, {.name = "veclib", .value = "NAME",
      .help = "LLVM may call this vector math library: libmvec or sleef", .jsonKey = "veclib", .isSafeFromPage = true}),
    {.name = "symbol", .value = "NAME", .help = "a C function of the library; also OP=NAME, or a pattern with {op}; repeatable",
     .jsonKey = "symbol", .runsCode = true,
     .get = [](const Cell &cell) { return unlessEmpty(cell.code.as<Code::Symbol>().name); },
     // Selecting the cells gives each its own.
     .set = [](Cell &cell, const Texts &texts) { setOutsideCode<Code::Symbol>(cell, texts.at(0)); }},
    single({.name = "command", .value = "COMMAND", .help = "measure a program that answers batches of inputs",
            .jsonKey = "command", .runsCode = true},
      // All that is kept or shown comes of this.
      [](const Cell &cell) { return withoutValues(cell.code.as<Code::Command>().line); }, setOutsideCode<Code::Command>),
    single({.name = "results", .value = "FILE", .help = "judge these results, one for each input of --inputs-file",
            .jsonKey = "results", .identity = File},
      [](const Cell &cell) { return cell.code.as<Code::Results>().path; }, setOutsideCode<Code::Results>),
    single({.name = "batch", .value = "N", .help = "give the command exactly this many inputs at a time",
            .jsonKey = "batch", .form = Count, .isSafeFromPage = true},
      [](const Cell &cell) { return std::to_string(cell.code.as<Code::Command>().batch); }, setBatch),
  };
}
// clang-format on

std::vector<std::string> flagsOf(const Cell &cell, bool withTools) {
  std::vector<std::string> flags;
  for (const CellOption &option : allCellOptions()) {
    if (option.identity == Tool && !withTools)
      continue;
    for (const std::string &text : option.given(cell)) {
      flags.push_back("--" + option.name);
      if (option.form != Switch)
        flags.push_back(text);
    }
  }
  return flags;
}

} // namespace

Texts CellOption::given(const Cell &cell) const {
  static const Cell plain;
  const Texts texts = get(cell);
  return texts == get(plain) ? Texts() : texts;
}

const std::vector<CellOption> &allCellOptions() {
  static const std::vector<CellOption> options = makeOptions();
  return options;
}

std::vector<std::string> optionFlagsOf(const Cell &cell) { return flagsOf(cell, /*withTools=*/true); }

std::vector<std::string> lastingFlagsOf(Cell cell) {
  if (cell.meaning.reading == Reading::Reals)
    cell.meaning.reading.reset();
  if (auto *command = std::get_if<Code::Command>(&cell.code.source))
    command->line = withoutFunctionAddress(command->line);
  return flagsOf(cell, /*withTools=*/false);
}

Cell withoutFiles(Cell cell) {
  for (const CellOption &option : allCellOptions())
    if (option.identity != CellOption::Identity::Value && !option.given(cell).empty())
      option.set(cell, {""});
  for (KernelFile *file : {&cell.kernelFile(), &cell.meaning.kernel})
    *file = {.function = file->function};
  return cell;
}

std::string vectorShapeText(const std::vector<int> &shape) { return fmt::format("{}", fmt::join(shape, "x")); }

std::vector<std::string> parseFastmath(std::string_view text) {
  std::set<std::string> flags;
  for (const std::string &flag : words(text, ", ")) {
    requireKnown("fast-math flag", flag, {"none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"});
    flags.insert(flag);
  }
  flags.erase("none");
  return {flags.begin(), flags.end()};
}

} // namespace ulpscope
