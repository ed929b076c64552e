/* x += A p and y += A' q. */

#define SIZES(X) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double x[n], double y[n], double p[n], double q[n],
                   double A[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) x[i] += A[i][j] * p[j];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += A[j][i] * q[j];
}

static void allocate(void) {
    output("x", DOUBLES, n);
    output("y", DOUBLES, n);
    input(DOUBLES, n);
    input(DOUBLES, n);
    input(DOUBLES, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3], a[4]); }
