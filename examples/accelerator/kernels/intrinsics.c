// What the intrinsics of `--emit=llvm` do. No module may define a name that starts with `llvm.`, so
// to run such IR on the host, drop that prefix and link it with this file.

#include <stdbool.h>
#include <stdlib.h>

#define INTRINSIC(name, result, function, ...)                                                     \
  result function(__VA_ARGS__) __asm__("accel." name);                                             \
  result function(__VA_ARGS__)

static struct {
  long counter, count, step;
} loops[4];

INTRINSIC("argument.i64", long, argument, long value) {
  if (value < 0 || value > 16383)
    abort();
  return value;
}

INTRINSIC("argument.i32", long, narrow_argument, int value) { return argument(value); }
INTRINSIC("size", long, size, long a, long b, long c) { return a * b + c; }
INTRINSIC("positive", bool, positive, long size) { return size > 0; }

INTRINSIC("loop.begin", bool, begin, int level, long count, long step) {
  loops[level].counter = 0, loops[level].count = count, loops[level].step = step;
  return count > 0;
}

INTRINSIC("loop.next", bool, next, int level) {
  return ++loops[level].counter * loops[level].step < loops[level].count;
}

INTRINSIC("address", char *, address, char *base, long offset, long s0, long s1, long s2, long s3) {
  return base + (offset + s0 * loops[0].counter + s1 * loops[1].counter + s2 * loops[2].counter +
                 s3 * loops[3].counter);
}

INTRINSIC("load.f32", float, load_float, char *at, long by) { return *(float *)(at + by); }
INTRINSIC("load.f64", double, load_double, char *at, long by) { return *(double *)(at + by); }
INTRINSIC("store.f32", void, store_float, char *at, long by, float x) { *(float *)(at + by) = x; }
INTRINSIC("store.f64", void, store_double, char *at, long by, double x) { *(double *)(at + by) = x; }
