/* A tensor times the Khatri-Rao product of two matrices. */

#define SIZES(X) X(n, 160) X(rank, 64)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double M[n][rank], double X[n][n][n], double B[n][rank],
                   double C[n][rank]) {
    for (int i = 0; i < n; i++)
        for (int r = 0; r < rank; r++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < n; k++) M[i][r] += X[i][j][k] * B[j][r] * C[k][r];
}

static void allocate(void) {
    output("M", DOUBLES, n * rank);
    input(DOUBLES, n * n * n);
    input(DOUBLES, n * rank);
    input(DOUBLES, n * rank);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3]); }
