/* y = A' (A x). */

#define SIZES(X) X(m, 1900) X(n, 2100)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[m][n], double x[n], double y[n], double t[m]) {
    for (int j = 0; j < n; j++) y[j] = 0;
    for (int i = 0; i < m; i++) {
        t[i] = 0;
        for (int j = 0; j < n; j++) t[i] += A[i][j] * x[j];
        for (int j = 0; j < n; j++) y[j] += A[i][j] * t[i];
    }
}

static void allocate(void) {
    input(DOUBLES, m * n);
    input(DOUBLES, n);
    output("y", DOUBLES, n);
    output("t", DOUBLES, m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3]); }
