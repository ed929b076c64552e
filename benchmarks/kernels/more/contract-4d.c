/* A contraction of two tensors over two axes, as in coupled-cluster methods. */

#define SIZES(X) X(n, 28) X(m, 24)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double C[n][n][n][n], double A[n][m][n][m],
                   double B[n][m][n][m]) {
    for (int a = 0; a < n; a++)
        for (int b = 0; b < n; b++)
            for (int c = 0; c < n; c++)
                for (int d = 0; d < n; d++)
                    for (int e = 0; e < m; e++)
                        for (int f = 0; f < m; f++)
                            C[a][b][c][d] += A[a][e][b][f] * B[d][f][c][e];
}

static void allocate(void) {
    output("C", DOUBLES, n * n * n * n);
    input(DOUBLES, n * m * n * m);
    input(DOUBLES, n * m * n * m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
