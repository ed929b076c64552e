/* The Gauss-Seidel iteration with a nine-point average. */

#define SIZES(X) X(steps, 500) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][n]) {
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] +
                           A[i][j - 1] + A[i][j] + A[i][j + 1] +
                           A[i + 1][j - 1] + A[i + 1][j] + A[i + 1][j + 1]) / 9;
}

static void allocate(void) {
    output("A", DOUBLES, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0]); }
