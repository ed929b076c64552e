/* C = alpha A B + beta C, where the lower triangle holds the symmetric A. */

#define SIZES(X) X(m, 1000) X(n, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double beta, double C[m][n], double A[m][m],
                   double B[m][n]) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < i; k++) {
                C[k][j] += alpha * B[i][j] * A[i][k];
                sum += B[k][j] * A[i][k];
            }
            C[i][j] = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * sum;
        }
}

static void allocate(void) {
    output("C", DOUBLES, m * n);
    input(DOUBLES, m * m);
    input(DOUBLES, m * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5, 1.2, a[0], a[1], a[2]); }
