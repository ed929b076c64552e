/* Solves U X = B in place by back substitution, with loops that count down. */

#define SIZES(X) X(n, 800) X(m, 700)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double U[n][n], double B[n][m]) {
    for (int j = m - 1; j >= 0; j--)
        for (int i = n - 1; i >= 0; i--) {
            for (int k = n - 1; k > i; k--) B[i][j] -= U[i][k] * B[k][j];
            B[i][j] /= U[i][i];
        }
}

static void allocate(void) {
    strengthen_diagonal(input(DOUBLES, n * n), n);
    output("B", DOUBLES, n * m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
