#include "corpus/rows/row_source.h"

#include "core/limits.h"
#include "core/text.h"
#include "core/value.h"
#include "corpus/files/npy.h"
#include "corpus/rows/row_families.h"

namespace ulpscope {

RowSource::RowSource(const Cell &cell) : signature(cell.signature), given(signature.arity()) {
  if (const std::optional<size_t> fixed = cell.kernelFile().content.rows.fixedLength())
    fixLength(*fixed, cell.kernelFile().path);
  if (const std::optional<size_t> fixed = cell.meaning.spec.rows.fixedLength())
    fixLength(*fixed, cell.meaning.spec.text);
  if (const RowFunction &code = cell.kernelFile().content.rows;
      code.axis && *code.axis + 1 != code.ports[code.lead].shape.size())
    changes = fmt::format("The kernel's rows lie along axis {}", *code.axis);
  const RowOptions &options = cell.meaning.rows;
  auto file = options.files.begin();
  auto weights = options.weights.begin();
  for (size_t operand = 0; operand < given.size(); ++operand) {
    const RowRole role = signature.roles[operand];
    if (role == RowRole::Scalar)
      given[operand] = {parseValue(*signature.operands[operand], cell.code.constants.at(operand))};
    else if (role == RowRole::Row && file != options.files.end())
      read(operand, *file++);
    else if (role == RowRole::Weights && weights != options.weights.end() && *weights++ != RowOptions::drawn)
      read(operand, *std::prev(weights));
  }
}

void RowSource::fixLength(size_t found, const std::string &source) {
  if (length && *length != found)
    throw UserError("{} has rows of {}, and {} has rows of {}", lengthSource, *length, source, found);
  if (found == 0 || found > limits::rowLength)
    throw UserError("{} has rows of {}, and a row has from 1 to {} values", source, found, limits::rowLength);
  length = found;
  lengthSource = source;
}

void RowSource::requireLength(size_t wanted) const {
  if (length && *length != wanted)
    throw UserError("{} has rows of {}, not of {}", lengthSource, *length, wanted);
}

void RowSource::read(size_t operand, const std::string &path) {
  const std::string bytes = readBytes(path, limits::rowsFileBytes);
  const Format &format = *signature.operands[operand];
  Changes changed;
  try {
    const std::vector<Array> arrays = isNpy(bytes) ? parseNpy(bytes) : std::vector<Array>();
    if (arrays.size() != 1 || arrays[0].isComplex || arrays[0].shape.empty() || arrays[0].size() == 0)
      throw UserError(
          "rows and weights come from one real array, as numpy.save writes it, with each row along its last axis");
    const Array &array = arrays[0];
    fixLength(array.shape.back(), path);
    if (signature.roles[operand] == RowRole::Weights && array.size() != array.shape.back())
      throw UserError("weights are one row, and this has the shape {}", array.shapeText());
    for (uint64_t index = 0; index < array.size(); ++index) {
      const std::optional<Bits> value = convertValue(array.type, array.at(index), format, changed);
      given[operand].push_back(value ? *value : throw UserError("{} has nothing for value {}", format.name, index));
    }
  } catch (const UserError &error) {
    throw UserError("{}: {}", path, error.what());
  }
  if (signature.roles[operand] == RowRole::Row && given[operand].size() != given[signature.leadOperand()].size())
    throw UserError("{} has another number of rows than the file before it", path);
  if (const std::string own = changed.note(path, format); !own.empty())
    changes += (changes.empty() ? "" : "; ") + own;
}

uint64_t RowSource::rowsInFile() const { return given[signature.leadOperand()].size() / length.value_or(1); }

std::string RowSource::identity() const {
  std::string hashes;
  for (const std::vector<Bits> &values : given)
    hashes += contentHash({reinterpret_cast<const char *>(values.data()), values.size() * sizeof(Bits)});
  return hashes;
}

RowValues RowSource::valuesOf(const RowName &name) const {
  RowValues values(given.size());
  for (size_t operand = 0; operand < given.size(); ++operand) {
    const Format &format = *signature.operands[operand];
    const std::vector<Bits> &own = given[operand];
    if (signature.roles[operand] != RowRole::Row)
      values[operand] = own.empty() ? drawWeights(format, name.length, operand) : own;
    else if (name.family == RowFamily::File)
      values[operand].assign(own.data() + (name.number * name.length), own.data() + ((name.number + 1) * name.length));
    else
      values[operand] = operand == signature.leadOperand() ? drawRow(format, name) : drawPartner(format, name, operand);
  }
  return values;
}

RowValues RowSource::valuesIn(const std::vector<std::string> &words) const {
  if (const std::optional<RowName> name = words.size() == 1 ? RowName::parse(words[0]) : std::nullopt) {
    requireLength(name->length);
    if (name->family == RowFamily::File && name->number >= rowsInFile())
      throw UserError("{} needs --rows, with a file of over {}", words[0], counted(name->number, "row"));
    return valuesOf(*name);
  }
  const auto countOf = [&](RowRole role) { return static_cast<size_t>(std::ranges::count(signature.roles, role)); };
  const size_t rows = countOf(RowRole::Row);
  const auto isList = [](const std::string &word) { return word.find_first_of(",*") != std::string::npos; };
  // One row may be given as several words.
  const bool isOneRow = rows == 1 && (countOf(RowRole::Weights) == 0 || std::ranges::none_of(words, isList));
  const std::vector<std::string> lists = isOneRow && !words.empty() ? std::vector{joined(words, ",")} : words;
  const bool hasWeights = lists.size() == rows + countOf(RowRole::Weights);
  if (lists.size() != rows && !hasWeights)
    throw UserError("give {} and any weights, each as one word such as 1,2,3", counted(rows, "row"));
  RowValues values(given.size());
  auto list = lists.begin();
  for (size_t operand = 0; operand < given.size(); ++operand)
    if (const RowRole role = signature.roles[operand]; role == RowRole::Row || (role == RowRole::Weights && hasWeights))
      values[operand] = parseRow(*signature.operands[operand], *list++);
  const size_t found = values[signature.leadOperand()].size();
  if (found == 0 || (length && *length != found))
    throw UserError("the row has {}, and must have {}; '0*60' stands for sixty zeros", counted(found, "value"),
                    length ? std::to_string(*length) : "some");
  const RowValues usual = valuesOf({.length = found});
  for (size_t operand = 0; operand < given.size(); ++operand) {
    if (values[operand].empty())
      values[operand] = usual[operand];
    if (values[operand].size() != usual[operand].size())
      throw UserError("the row has {}, and operand {} has {}", counted(found, "value"), operand,
                      values[operand].size());
  }
  return values;
}

} // namespace ulpscope
