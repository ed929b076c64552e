/* Solves L x = b by forward substitution. */

#define SIZES(X) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double L[n][n], double x[n], double b[n]) {
    for (int i = 0; i < n; i++) {
        x[i] = b[i];
        for (int j = 0; j < i; j++) x[i] -= L[i][j] * x[j];
        x[i] /= L[i][i];
    }
}

static void allocate(void) {
    strengthen_diagonal(input(DOUBLES, n * n), n);
    output("x", DOUBLES, n);
    input(DOUBLES, n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
