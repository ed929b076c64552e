/* The lower triangle of C = alpha (A B' + B A') + beta C. */

#define SIZES(X) X(m, 1000) X(n, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double beta, double C[n][n], double A[n][m],
                   double B[n][m]) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) C[i][j] *= beta;
        for (int k = 0; k < m; k++)
            for (int j = 0; j <= i; j++)
                C[i][j] += A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k];
    }
}

static void allocate(void) {
    output("C", DOUBLES, n * n);
    input(DOUBLES, n * m);
    input(DOUBLES, n * m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5, 1.2, a[0], a[1], a[2]); }
