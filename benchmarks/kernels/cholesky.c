/* A = L L', row by row, with L left in the lower triangle. */

#define SIZES(X) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][n]) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++) A[i][j] -= A[i][k] * A[j][k];
            A[i][j] /= A[j][j];
        }
        for (int k = 0; k < i; k++) A[i][i] -= A[i][k] * A[i][k];
        A[i][i] = sqrt(A[i][i]);
    }
}

static void allocate(void) {
    strengthen_diagonal(output("A", DOUBLES, n * n), n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0]); }
