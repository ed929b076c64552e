/* A matrix product in the (min, +) semiring. */

#define SIZES(X) X(n, 700)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS float C[n][n], float A[n][n], float B[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float least = INFINITY;
            for (int k = 0; k < n; k++)
                if (A[i][k] + B[k][j] < least) least = A[i][k] + B[k][j];
            C[i][j] = least;
        }
}

static void allocate(void) {
    output("C", FLOATS, n * n);
    input(FLOATS, n * n);
    input(FLOATS, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
