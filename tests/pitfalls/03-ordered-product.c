/* Running products, whose last bits change if their factors are taken in another order. */

#define SIZES(X) X(n, 200)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double x[n][n], double columns[n], double all[1]) {
    double product = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            columns[i] *= 0.25 + x[j][i];
            product *= 0.9925 + 0.01 * x[j][i];
        }
    all[0] = product;
}

static void allocate(void) {
    input(DOUBLES, n * n);
    output("columns", DOUBLES, n);
    output("all", DOUBLES, 1);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
