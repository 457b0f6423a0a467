#include "drivers/host/library.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/host/loaded_libraries.h"
#include "drivers/host/vector_libraries.h"
#include "drivers/llvm/illegal_instruction.h"

#include <dlfcn.h>
#include <link.h>

namespace ulpscope {
namespace {

// It then calls its own functions ahead of libm's, as it does in a program that is linked with it. ASan forbids that.
#ifdef __SANITIZE_ADDRESS__
constexpr int ownFunctionsFirst = 0;
#else
constexpr int ownFunctionsFirst = RTLD_DEEPBIND;
#endif

const link_map *mapOf(void *handle) {
  link_map *map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map));
  return map;
}

std::shared_ptr<Library> vectorLibraryOf(Compiler &compiler, const Code &code) {
  const VectorLibrary &row = findNamed(vectorLibraries, "vector library", code.vectorLibrary);
  const std::string file(row.file);
  try {
    return compiler.libraries.get(file, [&] { return std::make_shared<Library>(file); });
  } catch (const UserError &) {
    throw CellStop(Status::Unavailable, fmt::format("{} cannot be loaded: run `apt install {}`", file, row.package));
  }
}

} // namespace

Library::Library(const std::string &name) {
  nameIllegalInstructions();
  std::fenv_t own{};
  std::fegetenv(&own);
  handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | ownFunctionsFirst);
  std::fegetenv(&mode);
  std::fesetenv(&own);
  if (handle != nullptr)
    return;
  const std::string why = dlerror();
  const bool isHere = !mentions(name, "/") && std::filesystem::exists(name);
  throw UserError("--library {}: {}{}", name, why, isHere ? "; for the file in this folder, write ./" + name : "");
}

void *Library::find(const std::string &symbol) const {
  void *address = dlsym(handle, symbol.c_str());
  Dl_info facts{};
  void *owner = nullptr;
  const bool isOwn =
      address != nullptr && dladdr1(address, &facts, &owner, RTLD_DL_LINKMAP) != 0 && owner == mapOf(handle);
  return isOwn ? address : nullptr;
}

std::string Library::path() const { return mapOf(handle)->l_name; }

Libraries librariesOf(Compiler &compiler, const Code &code) {
  Libraries libraries;
  for (const std::string &name : code.libraries) {
    compiler.activity.enter("loading " + name);
    libraries.push_back(compiler.libraries.get(name, [&] { return std::make_shared<Library>(name); }));
  }
  if (!code.vectorLibrary.empty())
    libraries.push_back(vectorLibraryOf(compiler, code));
  return libraries;
}

Environment describeLibraries(Compiler &compiler, const Code &code) {
  std::vector<std::string> hashes;
  std::vector<std::string> neededHashes;
  for (const std::shared_ptr<Library> &library : librariesOf(compiler, code)) {
    hashes.push_back(fileHash(library->path()));
    for (const std::string &needed : withItsDependencies(library->path()))
      if (needed != library->path() && !isOfSystem(needed))
        neededHashes.push_back(fileHash(needed));
  }
  Environment environment;
  if (!hashes.empty())
    environment["library_hash"] = joined(hashes, ",");
  if (!neededHashes.empty())
    environment["library_needs_hash"] = joined(neededHashes, ",");
  return environment;
}

} // namespace ulpscope
