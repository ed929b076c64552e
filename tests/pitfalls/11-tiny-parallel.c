/* A parallel nest that is tiny at run time and called very often: no work for threads. */

#define SIZES(X) X(thousands, 1000)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(int n, double A[n][n], double B[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) A[i][j] += B[j][i];
}

static void allocate(void) {
    output("A", DOUBLES, 6 * 6);
    input(DOUBLES, 6 * 6);
}

void call(void **a) {
    volatile int order = 6;
    for (int i = 0; i < 1000 * thousands; i++) kernel(order, a[0], a[1]);
}
