/* y = alpha A x + beta B x. */

#define SIZES(X) X(n, 1300)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double beta, double A[n][n], double B[n][n],
                   double t[n], double x[n], double y[n]) {
    for (int i = 0; i < n; i++) {
        t[i] = 0;
        y[i] = 0;
        for (int j = 0; j < n; j++) {
            t[i] += A[i][j] * x[j];
            y[i] += B[i][j] * x[j];
        }
        y[i] = alpha * t[i] + beta * y[i];
    }
}

static void allocate(void) {
    input(DOUBLES, n * n);
    input(DOUBLES, n * n);
    output("t", DOUBLES, n);
    input(DOUBLES, n);
    output("y", DOUBLES, n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5, 1.2, a[0], a[1], a[2], a[3], a[4]); }
