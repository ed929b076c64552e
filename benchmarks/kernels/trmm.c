/* B = alpha A' B, where A is lower triangular with a unit diagonal. */

#define SIZES(X) X(m, 1000) X(n, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double A[m][m], double B[m][n]) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            for (int k = i + 1; k < m; k++) B[i][j] += A[k][i] * B[k][j];
            B[i][j] *= alpha;
        }
}

static void allocate(void) {
    input(DOUBLES, m * m);
    output("B", DOUBLES, m * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5, a[0], a[1]); }
