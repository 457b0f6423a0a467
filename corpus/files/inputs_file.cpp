#include "corpus/files/inputs_file.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "corpus/files/array_inputs.h"
#include "corpus/files/complex_text.h"
#include "corpus/files/lines.h"
#include "corpus/files/pasted.h"

namespace ulpscope {
namespace {

std::shared_ptr<InputList> parsePart(const InputsFile::Part &part, std::string_view op, const Signature &signature) {
  if (part.bytes.starts_with("PK\3\4"))
    throw UserError("{} is an archive, such as numpy.savez writes; save each array with numpy.save", part.name);
  const std::string_view given = isNpy(part.bytes) ? "" : asText(part.bytes, part.name);
  const std::string compact = signature.complexPlaces != 0 ? withCompactComplexValues(given) : "";
  const std::string_view text = signature.complexPlaces != 0 ? compact : given;
  size_t line = 0;
  try {
    if (isNpy(part.bytes))
      return inputsOfArrays(parseNpy(part.bytes), signature, part.name);
    TextInputs inputs(signature);
    if (isPasted(text))
      readPasted(text, inputs, line);
    else
      readLines(text, op, *signature.operands[0], inputs, line);
    return inputs.finish(part.name);
  } catch (const UserError &error) {
    const std::string place = line == 0 ? part.name : fmt::format("{}:{}", part.name, line);
    throw UserError("{}: {} (for {} on {})", place, error.what(), op, signature.operands[0]->name);
  }
}

/// One list for each operand.
class SideBySide : public InputList {
public:
  uint64_t size() const override { return columns[0]->size(); }
  Input at(uint64_t index) const override {
    Input input{};
    for (size_t i = 0; i < columns.size(); ++i)
      std::copy_n(columns[i]->at(index).begin(), operands[i].isComplex ? 2 : 1, &input[operands[i].place]);
    return input;
  }

  std::vector<WholeOperand> operands;
  std::vector<std::shared_ptr<InputList>> columns;
};

std::shared_ptr<InputList> parseParts(const std::vector<InputsFile::Part> &parts, std::string_view op,
                                      const Signature &signature) {
  if (parts.size() == 1)
    return parsePart(parts[0], op, signature);
  const std::vector<WholeOperand> operands = signature.wholeOperands();
  if (parts.size() != operands.size())
    throw UserError("--inputs-file is given {} times, and {} has {}", parts.size(), op,
                    counted(operands.size(), "operand"));
  const auto list = std::make_shared<SideBySide>();
  list->operands = operands;
  std::vector<std::string> notes;
  for (size_t i = 0; i < parts.size(); ++i) {
    Signature alone;
    alone.addOperand(*operands[i].format, operands[i].isComplex);
    const InputList &column = *list->columns.emplace_back(parsePart(parts[i], op, alone));
    if (column.hasGaps)
      throw UserError("{}, so the operands' files would be out of step; give them as one", column.note);
    if (column.size() != list->size())
      throw UserError("{} has {}, and {} has {}", parts[0].name, counted(list->size(), "value"), parts[i].name,
                      column.size());
    if (!column.note.empty())
      notes.push_back(column.note);
  }
  list->note = joined(notes, "; ");
  return list;
}

} // namespace

InputsFile::InputsFile(std::vector<Part> given) : parts(std::move(given)) {
  dependsOnOp =
      std::ranges::any_of(parts, [](const Part &part) { return !isNpy(part.bytes) && hasSections(part.bytes); });
}

std::shared_ptr<InputsFile> InputsFile::read(const std::vector<std::string> &paths) {
  std::vector<Part> parts;
  parts.reserve(paths.size());
  for (const std::string &path : paths)
    parts.push_back({path, readBytes(path, limits::inputsFileBytes)});
  return std::make_shared<InputsFile>(std::move(parts));
}

std::string InputsFile::name() const { return joined(namesOf(parts), " and "); }

std::shared_ptr<const InputList> InputsFile::inputsFor(std::string_view op, Signature signature) {
  signature = {.operands = signature.operands, .complexPlaces = signature.complexPlaces};
  std::shared_ptr<const InputList> &list = parsed[{std::string(dependsOnOp ? op : ""), signature}];
  if (!list)
    list = parseParts(parts, op, signature);
  return list;
}

std::set<std::string> InputsFile::namedOps() const {
  return dependsOnOp ? opsOfSections(parts[0].bytes) : std::set<std::string>();
}

std::string InputsFile::hash() const { return contentHash(parts[0].bytes); }

} // namespace ulpscope
