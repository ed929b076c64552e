/* C = alpha A B + beta C. */

#define SIZES(X) X(ni, 1000) X(nj, 1100) X(nk, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double beta, double C[ni][nj], double A[ni][nk],
                   double B[nk][nj]) {
    for (int i = 0; i < ni; i++) {
        for (int j = 0; j < nj; j++) C[i][j] *= beta;
        for (int k = 0; k < nk; k++)
            for (int j = 0; j < nj; j++) C[i][j] += alpha * A[i][k] * B[k][j];
    }
}

static void allocate(void) {
    output("C", DOUBLES, ni * nj);
    input(DOUBLES, ni * nk);
    input(DOUBLES, nk * nj);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5, 1.2, a[0], a[1], a[2]); }
