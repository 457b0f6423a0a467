#include "drivers/host/loaded_libraries.h"

#include "core/text.h"
#include "drivers/llvm/codegen.h"

#include <array>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace ulpscope {
namespace {

/// Beside all of libm: what compilers and linkers call by themselves, and the handling of memory.
constexpr std::string_view pureFunctions =
    "_ITM_deregisterTMCloneTable _ITM_registerTMCloneTable __gmon_start__ __cxa_atexit __cxa_finalize "
    "__cxa_guard_abort __cxa_guard_acquire __cxa_guard_release __gxx_personality_v0 __stack_chk_fail __tls_get_addr "
    "__assert_fail abort __errno_location abs labs llabs copysign copysignf frexp frexpf ldexp ldexpf modf modff "
    "scalbn "
    "scalbnf memcmp memcpy memmove memset __memcpy_chk __memmove_chk __memset_chk aligned_alloc calloc free malloc "
    "posix_memalign realloc _Znam _Znwm _ZdaPv _ZdaPvm _ZdlPv _ZdlPvm";

/// Null for one that is not loaded.
const link_map *loadedLibrary(const char *name) {
  link_map *map = nullptr;
  if (void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD))
    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map));
  return map;
}

std::vector<const link_map *> neededBy(const link_map &library) {
  Dl_info place{};
  dladdr(library.l_ld, &place);
  const char *base = static_cast<const char *>(place.dli_fbase);
  const char *names = nullptr;
  // The loader has made an address of this entry, where the section is writable.
  for (const ElfW(Dyn) *entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRTAB)
      names = base + (entry->d_un.d_ptr - (entry->d_un.d_ptr >= library.l_addr ? library.l_addr : 0));
  std::vector<const link_map *> needed;
  for (const ElfW(Dyn) *entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_NEEDED)
      needed.push_back(loadedLibrary(names + entry->d_un.d_val));
  return needed;
}

bool hasNameAmong(const std::filesystem::path &library, std::initializer_list<const char *> starts) {
  return std::ranges::any_of(starts, [&](const char *start) { return library.filename().string().starts_with(start); });
}

bool isOfArithmetic(const std::string &library) {
  return hasNameAmong(library, {"libm.so.", "libmvec.so.", "libgcc_s.so."});
}

/// The library in which `user` finds this symbol; empty if there is none.
std::string providerOf(const std::string &symbol, const std::string &user) {
  void *address = dlsym(dlopen(user.c_str(), RTLD_LAZY | RTLD_NOLOAD), symbol.c_str());
  if (address == nullptr)
    address = dlsym(RTLD_DEFAULT, symbol.c_str());
  Dl_info place{};
  return dladdr(address, &place) != 0 ? place.dli_fname : "";
}

} // namespace

std::vector<std::string> withItsDependencies(const std::string &library) {
  std::vector<const link_map *> libraries{loadedLibrary(library.c_str())};
  std::vector<std::string> paths;
  for (size_t next = 0; next < libraries.size(); ++next) {
    if (libraries[next] == nullptr || access(libraries[next]->l_name, R_OK) != 0)
      return {};
    paths.emplace_back(libraries[next]->l_name);
    for (const link_map *needed : neededBy(*libraries[next]))
      if (!contains(libraries, needed))
        libraries.push_back(needed);
  }
  return paths;
}

bool isOfSystem(const std::string &library) {
  return isOfArithmetic(library) || hasNameAmong(library, {"libc.so.", "ld-linux", "libstdc++.so."});
}

bool importsOnlyPureFunctions(const std::string &library) {
  static const std::vector<std::string> pure = words(pureFunctions);
  std::vector<std::string> own = withItsDependencies(library);
  std::erase_if(own, isOfSystem);
  const auto isPure = [&](const std::string &symbol) {
    if (contains(pure, symbol))
      return true;
    const std::string provider = providerOf(symbol, library);
    return isOfArithmetic(provider) || contains(own, provider);
  };
  return std::ranges::all_of(own,
                             [&](const std::string &each) { return std::ranges::all_of(importsOf(each), isPure); });
}

} // namespace ulpscope
