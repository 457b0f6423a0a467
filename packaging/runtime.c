// The first library that each program of the wheel and the tarball loads.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

// ulpscope finds its tools beside the library that has this.
const char ulpscopeBundle = 1; // NOLINT(misc-use-internal-linkage)

// All that LLVM needs of glibc 2.36. It names temporary files with it.
uint32_t arc4random(void) {
  uint32_t word = 0;
  while (getrandom(&word, sizeof word, 0) != sizeof word)
    if (errno != EINTR)
      abort();
  return word;
}
