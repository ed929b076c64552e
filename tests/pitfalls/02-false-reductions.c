/* Updates that look like sums, but read another element of the array, or the same one twice. */

#define SIZES(X) X(n, 200)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(SIZE_PARAMETERS int p, int q, unsigned t[8], unsigned x[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) t[2] = t[3] + x[j][i];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            t[p] += t[q];
            t[p] += x[j][i];
        }
}

static void allocate(void) {
    output("apart", INTS, 8);
    output("same", INTS, 8);
    input(INTS, n * n);
}

void call(void **a) {
    kernel(SIZE_ARGUMENTS 5, 6, a[0], a[2]);
    kernel(SIZE_ARGUMENTS 5, 5, a[1], a[2]);
}
