// Tells a run that some process is working on from one that was left unfinished.
#pragma once

#include <fmt/format.h>
#include <string>
#include <sys/stat.h>

namespace ulpscope {

/// The name of the machine's lock that is held while the run is measured. It is the same by any path to the store.
inline std::string lockNameOf(const std::string &store, int64_t run) {
  struct stat file{};
  stat(store.c_str(), &file);
  return fmt::format("run-{}-{}-{}", file.st_dev, file.st_ino, run);
}

} // namespace ulpscope
