/* A rank-k update whose size is no multiple of a tile's. Full tiles must not pay for the partial
   ones. */

#define SIZES(X) X(n, 1000)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double C[n][n], double A[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) C[i][j] += A[i][k] * A[j][k];
}

static void allocate(void) {
    output("C", DOUBLES, n * n);
    input(DOUBLES, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
