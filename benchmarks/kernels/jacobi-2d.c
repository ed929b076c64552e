/* Jacobi's iteration with a five-point average. */

#define SIZES(X) X(steps, 500) X(n, 1300)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][n], double B[n][n]) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                B[i][j] = 0.2 * (A[i][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                A[i][j] = 0.2 * (B[i][j] + B[i][j - 1] + B[i][j + 1] + B[i + 1][j] + B[i - 1][j]);
    }
}

static void allocate(void) {
    output("A", DOUBLES, n * n);
    output("B", DOUBLES, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
