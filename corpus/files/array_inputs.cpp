#include "corpus/files/array_inputs.h"

#include "core/error.h"
#include "core/text.h"

namespace ulpscope {
namespace {

std::vector<Array> columnsOf(const std::vector<Array> &arrays, size_t arity) {
  if (arrays.size() == arity) {
    for (const Array &array : arrays)
      if (array.size() != arrays[0].size())
        throw UserError("the operands' arrays have {} and {} values", arrays[0].size(), array.size());
    return arrays;
  }
  if (arrays.size() != 1)
    throw UserError("there are {}, for {}", counted(arrays.size(), "array"), counted(arity, "operand"));
  const Array &array = arrays[0];
  if (array.shape.empty() || (array.shape.back() != arity && array.shape.front() != arity))
    throw UserError(
        "an array of shape {} has no column for each of {} operands; give one that has, or --inputs-file for each",
        array.shapeText(), arity);
  const size_t dimension = array.shape.back() == arity ? array.shape.size() - 1 : 0;
  std::vector<Array> columns;
  columns.reserve(arity);
  for (size_t operand = 0; operand < arity; ++operand)
    columns.push_back(array.slice(dimension, operand));
  return columns;
}

bool endsInAny(const std::string &name, std::initializer_list<const char *> ends) {
  return std::ranges::any_of(ends, [&](const char *end) { return name.ends_with(end); });
}

/// Whether these are the fields of a record that names both parts of each complex operand.
bool areFieldsOfParts(const std::vector<Array> &arrays, const Signature &signature) {
  const auto isNamed = [&](const WholeOperand &operand) {
    return !operand.isComplex || (endsInAny(arrays[operand.place].name, {"re", "real"}) &&
                                  endsInAny(arrays[operand.place + 1].name, {"im", "imag"}));
  };
  return signature.complexPlaces != 0 && arrays.size() == signature.arity() &&
         std::ranges::none_of(arrays, &Array::isComplex) && std::ranges::all_of(signature.wholeOperands(), isNamed);
}

/// One for each place of an input.
std::vector<Array> placesOf(const std::vector<Array> &arrays, const Signature &signature) {
  if (areFieldsOfParts(arrays, signature))
    return columnsOf(arrays, signature.arity());
  const std::vector<WholeOperand> operands = signature.wholeOperands();
  const std::vector<Array> columns = columnsOf(arrays, operands.size());
  std::vector<Array> places;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].isComplex && !operands[i].isComplex)
      throw UserError("it holds complex values, where real ones should be");
    if (operands[i].isComplex && !columns[i].isComplex)
      throw UserError(
          "it holds {}, where complex values should be: save a complex array, or a record with the fields re and im",
          columns[i].type.name());
    places.push_back(columns[i].part(0));
    if (operands[i].isComplex)
      places.push_back(columns[i].part(1));
  }
  return places;
}

/// Converts each value as it is asked for, so that no type needs a copy.
class ArrayInputs : public InputList {
public:
  ArrayInputs(std::vector<Array> columns, std::vector<const Format *> operands)
      : columns(std::move(columns)), operands(std::move(operands)) {}

  uint64_t size() const override { return columns[0].size(); }
  Input at(uint64_t index) const override { return converted(index, ignored).value_or(Input()); }

  std::optional<Input> converted(uint64_t index, Changes &changes) const {
    Input input{};
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::optional<Bits> bits = convertValue(columns[i].type, columns[i].at(index), *operands[i], changes);
      if (!bits)
        return std::nullopt;
      input[i] = *bits;
    }
    return input;
  }

private:
  std::vector<Array> columns;
  std::vector<const Format *> operands;
  mutable Changes ignored;
};

} // namespace

std::shared_ptr<InputList> inputsOfArrays(const std::vector<Array> &arrays, const Signature &signature,
                                          const std::string &name) {
  const std::vector<const Format *> &operands = signature.operands;
  const auto all = std::make_shared<ArrayInputs>(placesOf(arrays, signature), operands);
  Changes changes;
  for (uint64_t index = 0; index < all->size(); ++index)
    changes.leftOut += all->converted(index, changes) ? 0 : 1;
  all->note = changes.note(name, *operands[0]);
  const DataType &type = arrays[0].type;
  if (type.format != nullptr && type.format != operands[0] &&
      (type.format->isFloat() || type.format->llvmType != operands[0]->llvmType))
    all->otherType = type.name();
  if (changes.leftOut == 0)
    return all;
  const auto kept = std::make_shared<PackedInputs>(operands);
  for (uint64_t index = 0; index < all->size(); ++index)
    if (const std::optional<Input> input = all->converted(index, changes))
      kept->add(*input);
  kept->note = all->note;
  kept->hasGaps = true;
  return kept;
}

} // namespace ulpscope
