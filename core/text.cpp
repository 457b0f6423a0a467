#include "core/text.h"

#include "core/database_file.h"
#include "core/error.h"

#include <boost/algorithm/string.hpp>
#include <fmt/chrono.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <iostream>

namespace ulpscope {
namespace {

void writeStream(std::ostream &out, const std::filesystem::path &name, const TextWriter &write) {
  write(out);
  out.flush();
  if (!out)
    throw UserError("cannot write {}: {}", name.string(), std::strerror(errno));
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

std::string timeNow() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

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

std::string streamHash(const std::function<std::string_view()> &next) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  for (std::string_view piece = next(); !piece.empty(); piece = next())
    XXH3_128bits_update(state.get(), piece.data(), piece.size());
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string fileHash(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(size_t{1} << 18);
  const std::string hash = streamHash([&] {
    file.read(piece.data(), std::ssize(piece));
    return std::string_view(piece.data(), file.gcount());
  });
  if (!file.eof())
    throw UserError("cannot read {}: {}", path.string(), std::strerror(errno));
  return hash;
}

std::string readBytes(const std::filesystem::path &path, uint64_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::vector<char> piece(size_t{1} << 16);
  std::error_code notRegular;
  const uint64_t size = std::filesystem::file_size(path, notRegular);
  bool tooLarge = !notRegular && size > limit;
  if (!notRegular && !tooLarge)
    bytes.reserve(size);
  const bool isDevice = is_character_file(path, notRegular);
  while (file && !tooLarge) {
    file.read(piece.data(), std::ssize(piece));
    const std::string_view read(piece.data(), file.gcount());
    if (isDevice && read.find('\0') != std::string::npos)
      throw UserError("{} is a device that gives no text", path.string());
    tooLarge = bytes.size() + read.size() > limit;
    if (!tooLarge)
      bytes += read;
  }
  if (tooLarge)
    throw UserError("{} is larger than the limit of {} MiB", path.string(), limit >> 20);
  if (!file.eof())
    throw UserError("cannot read {}: {}", path.string(), std::strerror(errno));
  return bytes;
}

std::string_view asText(std::string_view bytes, const std::string &name) {
  if (bytes.find('\0') != std::string::npos)
    throw UserError("{} is not UTF-8 text; save it as UTF-8", name);
  return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

std::string readText(const std::filesystem::path &path, uint64_t limit) {
  return std::string(asText(readBytes(path, limit), path));
}

void writeText(const std::filesystem::path &path, std::string_view text) {
  writeTextBy(path, [&](std::ostream &out) { out << text; });
}

void writeTextBy(const std::filesystem::path &path, const TextWriter &write) {
  if (path == "-") {
    writeStream(std::cout, path, write);
    return;
  }
  requireNoDatabase(path);
  if (isStream(path)) {
    std::ofstream stream(path, std::ios::binary | std::ios::app);
    writeStream(stream, path, write);
    return;
  }
  const std::filesystem::path target = weakly_canonical(path);
  const std::filesystem::path draft = target.parent_path() / fmt::format(".ulpscope-{}.new", getpid());
  try {
    std::ofstream file(draft, std::ios::binary);
    writeStream(file, path, write);
    if (exists(target))
      permissions(draft, status(target).permissions());
    rename(draft, target);
  } catch (const std::exception &) {
    remove(draft);
    throw;
  }
}

bool isStream(const std::filesystem::path &path) {
  // These name an open descriptor, even where it leads to a regular file.
  const std::string name = path.string();
  const bool isDescriptor = name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/");
  return isDescriptor || is_other(path);
}

bool isSameFile(const std::filesystem::path &a, const std::filesystem::path &b) {
  // A pipe, as from the shell's <(...), has no canonical path.
  const auto resolved = [](const std::filesystem::path &path) {
    return is_fifo(path) ? absolute(path) : weakly_canonical(absolute(path));
  };
  return !a.empty() && !b.empty() && resolved(a) == resolved(b);
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace ulpscope
