#include "core/text.h"

#include "core/error.h"

#include <boost/algorithm/string.hpp>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <iostream>

namespace ulpscope {
namespace {

std::string readBytes(const std::filesystem::path &path, uint64_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::vector<char> piece(size_t{1} << 16);
  std::error_code notRegular;
  const uint64_t size = std::filesystem::file_size(path, notRegular);
  bool tooLarge = !notRegular && size > limit;
  while (file && !tooLarge) {
    file.read(piece.data(), std::ssize(piece));
    bytes.append(piece.data(), file.gcount());
    tooLarge = bytes.size() > limit;
  }
  if (tooLarge)
    throw UserError("{} is larger than the limit of {} MiB", path.string(), limit >> 20);
  if (!file.eof())
    throw UserError("cannot read {}: {}", path.string(), std::strerror(errno));
  return bytes;
}

} // namespace

std::string lowerCase(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

std::string trimmed(std::string_view text) { return boost::trim_copy(std::string(text)); }

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_any_of(separators));
  return pieces;
}

std::vector<std::string> words(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces = split(text, separators);
  std::erase(pieces, "");
  return pieces;
}

std::string firstLine(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::string joined(const std::vector<std::string> &parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string shellQuoted(const std::string &word) {
  if (!word.empty() && boost::all(word, boost::is_alnum() || boost::is_any_of("-+_=.,:/")))
    return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

std::string shellCommand(const std::vector<std::string> &arguments) {
  std::vector<std::string> quoted(arguments.size());
  std::ranges::transform(arguments, quoted.begin(), shellQuoted);
  return joined(quoted, " ");
}

std::string contentHash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string fileHash(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::vector<char> piece(size_t{1} << 18);
  while (file) {
    file.read(piece.data(), std::ssize(piece));
    XXH3_128bits_update(state.get(), piece.data(), file.gcount());
  }
  if (!file.eof())
    throw UserError("cannot read {}: {}", path.string(), std::strerror(errno));
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string readText(const std::filesystem::path &path, uint64_t limit) {
  std::string text = readBytes(path, limit);
  if (text.find('\0') != std::string::npos)
    throw UserError("{} is not UTF-8 text; save it as UTF-8", path.string());
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

void writeText(const std::filesystem::path &path, std::string_view text) {
  std::ofstream file;
  if (path != "-")
    file.open(path, std::ios::binary);
  std::ostream &out = path == "-" ? std::cout : file;
  if (!(out << text << std::flush))
    throw UserError("cannot write {}: {}", path.string(), std::strerror(errno));
}

void replaceText(const std::filesystem::path &path, std::string_view text) {
  const std::filesystem::path target = weakly_canonical(path);
  const std::filesystem::path draft = target.string() + ".ulpscope-new";
  try {
    writeText(draft, text);
    rename(draft, target);
  } catch (const std::exception &) {
    remove(draft);
    throw;
  }
}

} // namespace ulpscope
