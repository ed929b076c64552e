/* The Gram matrix A' A over flat arrays, with unsigned counters, whose arithmetic may wrap. */

#define SIZES(X) X(n, 600) X(m, 700)
#define SIZE_TYPE unsigned
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double *g, const double *a) {
    for (unsigned i = 0; i < m; i++)
        for (unsigned j = 0; j < m; j++)
            for (unsigned k = 0; k < n; k++) g[i * m + j] += a[k * m + i] * a[k * m + j];
}

static void allocate(void) {
    output("g", DOUBLES, m * m);
    input(DOUBLES, n * m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
