/* Jacobi's iteration with a three-point average. */

#define SIZES(X) X(steps, 500) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n], double B[n]) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
        for (int i = 1; i < n - 1; i++) A[i] = 0.33333 * (B[i - 1] + B[i] + B[i + 1]);
    }
}

static void allocate(void) {
    output("A", DOUBLES, n);
    output("B", DOUBLES, n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
