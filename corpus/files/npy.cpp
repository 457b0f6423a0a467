#include "corpus/files/npy.h"

#include "core/error.h"
#include "core/text.h"
#include "core/value.h"

#include <cstring>
#include <fmt/ranges.h>
#include <numeric>
#include <regex>

namespace ulpscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// NumPy's own limit is 10,000.
constexpr size_t mostHeaderBytes = 4096;

/// `text` is as in "<f4".
Array arrayOfType(const std::string &text) {
  static const std::regex form("([<>|=]?)([a-zA-Z])([0-9]{0,2})");
  std::smatch parts;
  if (std::regex_match(text, parts, form) && parts[2] == "O")
    throw UserError("it is an array of Python objects, which only pickle could read; save it with astype(float)");
  const std::string kind = parts[2];
  const size_t bytes = parts[3].length() == 0 ? 0 : std::stoul(parts[3]);
  Array array{.type = {.bytes = bytes}, .isBigEndian = parts[1] == ">"};
  // These two are all that NumPy's own names leave of ml_dtypes' types.
  if (kind == "V" && bytes == 2)
    array.type.format = &findFormat("bf16");
  else if (kind == "f" && bytes == 1)
    array.type.format = &findFormat("f8E5M2");
  else if (kind == "f" || kind == "i" || kind == "u")
    array.type.format = formatNamed(fmt::format("{}{}", kind == "f" ? 'f' : 'i', 8 * bytes));
  else if (kind == "c" && (bytes == 8 || bytes == 16))
    return {.type = {formatOfDtype(fmt::format("complex{}", 8 * bytes)), bytes / 2},
            .isBigEndian = array.isBigEndian,
            .isComplex = true};
  else if (kind == "b" && bytes == 1)
    array.type.format = &booleanFormat();
  if (kind == "u" && array.type.format != nullptr)
    array.type.format = &unsignedFormat(*array.type.format);
  if (array.type.format == nullptr && (kind != "V" || bytes != 1))
    throw UserError("its dtype '{}' is no float or integer of up to 64 bits, nor a complex number of such", text);
  return array;
}

/// The value of a key of the header's dictionary.
std::string field(const std::string &header, const std::string &key, const std::string &pattern) {
  std::smatch found;
  if (!std::regex_search(header, found, std::regex("'" + key + R"(' *: *()" + pattern + ")")))
    throw UserError("its header has no {} that can be read", key);
  return found[1];
}

struct Field {
  /// It has no shape yet.
  Array array;
  /// NumPy writes the gaps of an aligned record as raw fields with no name.
  bool isPadding = false;
};

Field fieldOf(const std::string &name, const std::string &type) {
  constexpr std::string_view raw = "|V";
  if (name.empty() && type.starts_with(raw)) {
    const size_t bytes = parseCount("the padding of its dtype", type.substr(raw.size()), 0, UINT32_MAX);
    return {.array = {.type = {.bytes = bytes}}, .isPadding = true};
  }
  Field found{arrayOfType(type)};
  found.array.name = name;
  // Raw bytes under a name such as float8_e4m3fn are of that type, which the format has no other way to say.
  const Format *named = type.starts_with(raw) ? formatOfDtype(name) : nullptr;
  if (named != nullptr && named->bytes() == found.array.type.bytes)
    found.array.type.format = named;
  return found;
}

/// One, or one for each field of a record.
std::vector<Field> readFields(const std::string &header) {
  const std::string types = field(header, "descr", R"('[^']*'|\[[^\]]*\])");
  if (!types.starts_with('['))
    return {{arrayOfType(types.substr(1, types.size() - 2))}};
  static const std::regex named(R"(\('([^']*)', *'([^']*)'\))");
  std::vector<Field> fields;
  for (std::sregex_iterator each(types.begin(), types.end(), named); each != std::sregex_iterator(); ++each)
    fields.push_back(fieldOf((*each)[1], (*each)[2]));
  if (std::ranges::all_of(fields, &Field::isPadding) || std::ssize(fields) != std::ranges::count(types, '('))
    throw UserError("the fields of its dtype are not plain numbers");
  return fields;
}

std::string_view take(std::string_view &bytes, uint64_t count) {
  if (count > bytes.size())
    throw UserError("it is cut short: {} more bytes should follow, and {} do", count, bytes.size());
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string takeHeader(std::string_view &bytes) {
  if (take(bytes, magic.size()) != magic)
    throw UserError("there are bytes after its last array");
  const int version = static_cast<uint8_t>(take(bytes, 2)[0]);
  if (version < 1 || version > 3)
    throw UserError("it has version {} of the .npy format, and ulpscope reads 1 to 3", version);
  uint32_t length = 0;
  take(bytes, version == 1 ? 2 : 4).copy(reinterpret_cast<char *>(&length), sizeof length);
  if (length > mostHeaderBytes)
    throw UserError("its header has {} bytes, and the limit is {}", length, mostHeaderBytes);
  return std::string(take(bytes, length));
}

std::vector<Array> takeArray(std::string_view &bytes) {
  const std::string header = takeHeader(bytes);
  const std::vector<Field> fields = readFields(header);
  std::vector<uint64_t> shape;
  for (const std::string &extent : words(field(header, "shape", R"(\([0-9, L]*\))"), "(), L"))
    shape.push_back(parseCount("a dimension", extent, 0, UINT64_MAX));
  const bool isFortran = field(header, "fortran_order", "True|False") == "True";
  uint64_t size = 0;
  for (const Field &each : fields)
    size += each.array.elementBytes();
  std::vector<uint64_t> strides(shape.size());
  for (size_t i = 0; i < shape.size(); ++i) {
    const size_t dimension = isFortran ? i : shape.size() - 1 - i;
    strides[dimension] = size;
    if (__builtin_mul_overflow(size, shape[dimension], &size))
      throw UserError("its shape is too large for any file");
  }
  const char *data = take(bytes, size).data();
  std::vector<Array> arrays;
  for (const auto &[array, isPadding] : fields) {
    if (!isPadding)
      arrays.push_back({array.type, array.isBigEndian, shape, strides, data, array.isComplex, array.name});
    data += size == 0 ? 0 : array.elementBytes();
  }
  return arrays;
}

/// The types that NumPy lacks are raw bytes, as it saves those of ml_dtypes.
std::string typeText(const Format &format) {
  if (format.isBoolean())
    return "|b1";
  if (!format.isFloat())
    return fmt::format("<{}{}", format.isUnsigned() ? 'u' : 'i', format.bytes());
  const bool isOfNumPy = format.name == fmt::format("f{}", format.width);
  return fmt::format("{}{}", isOfNumPy ? "<f" : "|V", format.bytes());
}

} // namespace

uint64_t Array::size() const { return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies()); }

Bits Array::at(uint64_t index) const {
  const char *place = data;
  for (size_t dimension = shape.size(); dimension-- > 1;) {
    place += index % shape[dimension] * strides[dimension];
    index /= shape[dimension];
  }
  if (!shape.empty())
    place += index * strides[0];
  Bits bits = 0;
  std::memcpy(&bits, place, type.bytes);
  return isBigEndian ? __builtin_bswap64(bits) >> (64 - (8 * type.bytes)) : bits;
}

Array Array::slice(size_t dimension, uint64_t index) const {
  Array part = *this;
  part.data += size() == 0 ? 0 : index * strides[dimension];
  part.shape.erase(part.shape.begin() + static_cast<long>(dimension));
  part.strides.erase(part.strides.begin() + static_cast<long>(dimension));
  return part;
}

Array Array::part(size_t which) const {
  Array parts = *this;
  parts.isComplex = false;
  parts.data += size() == 0 ? 0 : which * type.bytes;
  return parts;
}

std::string Array::shapeText() const {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

bool isNpy(std::string_view bytes) { return bytes.starts_with(magic); }

std::vector<Array> parseNpy(std::string_view bytes) {
  constexpr size_t mostArrays = 64;
  std::vector<Array> arrays;
  while (!bytes.empty() && arrays.size() <= mostArrays)
    std::ranges::copy(takeArray(bytes), std::back_inserter(arrays));
  if (arrays.size() > mostArrays)
    throw UserError("it holds more than {} arrays", mostArrays);
  return arrays;
}

std::string npyHeader(const std::vector<WholeOperand> &operands, uint64_t count) {
  std::vector<std::string> types;
  std::vector<std::string> fields;
  bool hasFieldsOfParts = false;
  for (const auto &[place, format, isComplex] : operands) {
    const std::string name = fmt::format("x{}", types.size());
    const bool isSplit = isComplex && format->width < 32;
    const std::string type = isComplex && !isSplit ? fmt::format("<c{}", 2 * format->bytes()) : typeText(*format);
    types.push_back(type);
    fields.push_back(isSplit ? fmt::format("('{0}_re', '{1}'), ('{0}_im', '{1}')", name, type)
                             : fmt::format("('{}', '{}')", name, type));
    hasFieldsOfParts |= isSplit;
  }
  const auto isLikeFirst = [&](const WholeOperand &operand) {
    return operand.format == operands[0].format && operand.isComplex == operands[0].isComplex;
  };
  const bool isRecord = hasFieldsOfParts || !std::ranges::all_of(operands, isLikeFirst);
  Array array{.shape = {count}};
  if (!isRecord && operands.size() > 1)
    array.shape.push_back(operands.size());
  const std::string text =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                  isRecord ? "[" + joined(fields, ", ") + "]" : "'" + types[0] + "'", array.shapeText());
  // The data begins at a multiple of 64.
  constexpr size_t length = 256 - magic.size() - 4;
  return fmt::format("{}{}{}{}{}{:<{}}\n", magic, '\1', '\0', static_cast<char>(length), '\0', text, length - 1);
}

} // namespace ulpscope
