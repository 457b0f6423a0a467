// The program `ulpscope`, which loads all the rest. Loaded in this way, SLEEF, MPFR, LLVM and our other libraries stay
// out of the process's global scope, where a user's library or a driver would find their functions ahead of its own.
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>

int main(int count, char **words) {
  std::error_code unreadable;
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe", unreadable).parent_path().parent_path();
  void *library = dlopen((prefix / "libexec/ulpscope/ulpscope.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *entry = library != nullptr ? dlsym(library, "ulpscopeMain") : nullptr;
  if (entry != nullptr)
    return reinterpret_cast<int (*)(int, char **)>(entry)(count, words);
  std::fprintf(stderr,
               "ulpscope: %s\nIts folder libexec must stand beside its folder bin, and /proc must be mounted.\n",
               dlerror());
  return 2;
}
