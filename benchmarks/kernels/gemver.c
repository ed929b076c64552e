/* A += u1 v1' + u2 v2', then x += beta A' y + z, then w += alpha A x. */

#define SIZES(X) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double beta, double A[n][n], double u1[n],
                   double v1[n], double u2[n], double v2[n], double w[n], double x[n], double y[n],
                   double z[n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) A[i][j] = A[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) x[i] += beta * A[j][i] * y[j];
    for (int i = 0; i < n; i++) x[i] += z[i];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) w[i] += alpha * A[i][j] * x[j];
}

static void allocate(void) {
    output("A", DOUBLES, n * n);
    input(DOUBLES, n);
    input(DOUBLES, n);
    input(DOUBLES, n);
    input(DOUBLES, n);
    output("w", DOUBLES, n);
    output("x", DOUBLES, n);
    input(DOUBLES, n);
    input(DOUBLES, n);
}

void call(void **a) {
    kernel(SIZE_ARGUMENTS 1.5, 1.2, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
}
