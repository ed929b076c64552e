/* A dozen guards with remainders, truncations and many parameters: slow work for integer
   programming. */

#define SIZES(X) X(n, 60)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(SIZE_PARAMETERS int p, int q, int r, int s, int t, int u, unsigned int A[n][n],
                   unsigned int B[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                if ((i + p) % 3 == 0) A[i][j] += B[k][j];
                if ((j + q) % 5 < 2) B[i][k] ^= A[i][j];
                if ((i + j + r) % 7 > 3) A[j][k] += 1;
                if ((unsigned char)(k + u) < s) B[j][i] += A[k][i];
                if ((signed char)(5 * i + u) > t) A[i][k] *= 3;
                if ((2 * k - j + s) % 11 == 4) B[k][k] -= A[j][j];
                if ((i + t) / 4 > (j + p) / 3) A[k][j] ^= k;
                if ((short)(1000 * j + r) < q) B[i][j] += 7;
                if (i % 2 != k % 3 || j > t) A[i][i] += B[j][k];
                if ((i + 2 * j + 3 * k + u) % 13 < p) B[j][j] *= 5;
                if (i + q < j + r && k + s != i + t) A[j][i] -= B[i][j];
                if (((i + k + q) & 7) == 5) B[k][i] += j;
            }
}

static void allocate(void) {
    output("A", INTS, n * n);
    output("B", INTS, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 3, 5, 7, 11, 13, 250, a[0], a[1]); }
