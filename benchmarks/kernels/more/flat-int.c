/* A matrix product over flat arrays, with int counters. */

#define SIZES(X) X(n, 600) X(m, 700) X(p, 650)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double *c, const double *a, const double *b) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * m + j];
            c[i * m + j] = sum;
        }
}

static void allocate(void) {
    output("c", DOUBLES, n * m);
    input(DOUBLES, n * p);
    input(DOUBLES, p * m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
