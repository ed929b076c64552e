/* Narrow counters, one of which wraps, with bounds from an unsigned maximum of converted
   negative values, under assumptions that hold. */

#define SIZES(X) X(n, 200)
#include "../../benchmarks/kernels/kernel.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

KERNEL void kernel(SIZE_PARAMETERS signed char low, short lower, unsigned t[256][64]) {
    __builtin_assume(low < 0);
    __builtin_assume(lower < low);
    unsigned long long huge = MAX((unsigned long long)low, (unsigned long long)(unsigned)lower);
    for (short i = (short)huge + 3; i < (short)(MAX((unsigned)lower, 7u) + 60); i++)
        for (unsigned char j = (unsigned char)low; j != (unsigned char)n; j++)
            t[j][i] = 3 * t[j][i] + t[(unsigned char)(j - 1)][i] + j;
}

static void allocate(void) { output("t", INTS, 256 * 64); }

void call(void **a) { kernel(SIZE_ARGUMENTS -3, -9, a[0]); }
