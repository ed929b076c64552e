// Compares each rounding mode of `arith.truncf` with the processor's own.

#include <assert.h>
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#pragma STDC FENV_ACCESS ON

struct row { float *allocated, *aligned; int64_t offset, size, stride; };
void _mlir_ciface_narrow(double, struct row *);

static void check(double x, int is_tie) {
  float found[5], expected[5];
  _mlir_ciface_narrow(x, &(struct row){found, found, 0, 5, 1});
  const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  for (int i = 0; i < 4; i++) {
    fesetround(modes[i]);
    expected[i] = (float)x;
  }
  fesetround(FE_TONEAREST);
  expected[4] = expected[!is_tie ? 0 : x < 0 ? 1 : 2];
  assert(memcmp(found, expected, sizeof found) == 0);
}

int main(void) {
  const double plain[] = {0, 1, 0.1, 1e-300, 1e-40, 1e300, 0x1.fffffe1p127, INFINITY};
  const double ties[] = {1 + 0x1p-24, 1 + 0x3p-24, 0x1p-150, 0x1.ffffffp127};
  for (int sign = -1; sign <= 1; sign += 2) {
    for (int i = 0; i < 8; i++) check(sign * plain[i], 0);
    for (int i = 0; i < 4; i++) check(sign * ties[i], 1);
  }
}
