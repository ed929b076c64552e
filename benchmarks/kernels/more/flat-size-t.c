/* Gaussian elimination over a flat array, with size_t counters. */

#define SIZES(X) X(n, 1300)
#define SIZE_TYPE size_t
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double *a) {
    for (size_t k = 0; k < n; k++)
        for (size_t i = k + 1; i < n; i++) {
            a[i * n + k] /= a[k * n + k];
            for (size_t j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
}

static void allocate(void) {
    strengthen_diagonal(output("a", DOUBLES, n * n), n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0]); }
