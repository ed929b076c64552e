/* The heat equation in a cube, by explicit steps between two grids. */

#define SIZES(X) X(steps, 500) X(n, 120)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][n][n], double B[n][n][n]) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    B[i][j][k] = 0.125 * (A[i + 1][j][k] - 2 * A[i][j][k] + A[i - 1][j][k]) +
                                 0.125 * (A[i][j + 1][k] - 2 * A[i][j][k] + A[i][j - 1][k]) +
                                 0.125 * (A[i][j][k + 1] - 2 * A[i][j][k] + A[i][j][k - 1]) +
                                 A[i][j][k];
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    A[i][j][k] = 0.125 * (B[i + 1][j][k] - 2 * B[i][j][k] + B[i - 1][j][k]) +
                                 0.125 * (B[i][j + 1][k] - 2 * B[i][j][k] + B[i][j - 1][k]) +
                                 0.125 * (B[i][j][k + 1] - 2 * B[i][j][k] + B[i][j][k - 1]) +
                                 B[i][j][k];
    }
}

static void allocate(void) {
    output("A", DOUBLES, n * n * n);
    output("B", DOUBLES, n * n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
