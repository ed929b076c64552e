/* Only a statement that never runs defines a value that is used after the nest. */

#define SIZES(X) X(n, 200)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][n], double result[1]) {
    double last = result[0];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            A[j][i] += 1;
            if (i + j > 2 * n) last = 3 * A[j][i];
            if (i > n) last = 2 * A[i][j];
        }
    result[0] = last + 1;
}

static void allocate(void) {
    output("A", DOUBLES, n * n);
    output("result", DOUBLES, 1);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
