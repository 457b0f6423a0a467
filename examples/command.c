// A program for --command: it answers with the C library's tanhf.
//   cc -O2 examples/command.c -o tanh -lm && ulpscope run --op tanh --type f32 --command ./tanh
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Nothing outside a program can set its rounding mode, so it sets the one that --rounding asks for.
static void setRounding(const char *mode) {
  if (strcmp(mode, "downward") == 0)
    fesetround(FE_DOWNWARD);
  else if (strcmp(mode, "upward") == 0)
    fesetround(FE_UPWARD);
  else if (strcmp(mode, "toward_zero") == 0)
    fesetround(FE_TOWARDZERO);
}

int main(void) {
  const char *mode = getenv("ULPSCOPE_ROUNDING");
  setRounding(mode != NULL ? mode : "");
  uint64_t count = 0;
  while (fread(&count, sizeof count, 1, stdin) == 1) {
    float *values = malloc(count * sizeof *values);
    if (values == NULL || fread(values, sizeof *values, count, stdin) != count) {
      fputs("cannot read a batch\n", stderr);
      free(values);
      return 1;
    }
    for (uint64_t i = 0; i < count; ++i)
      values[i] = tanhf(values[i]);
    fwrite(&count, sizeof count, 1, stdout);
    fwrite(values, sizeof *values, count, stdout);
    fputs("done", stdout);
    fflush(stdout);
    free(values);
  }
  return 0;
}
