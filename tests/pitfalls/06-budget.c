/* Several pointers that may overlap, and in the second call do. The test of that must be whole
   or absent, wherever a budget runs out. */

#define SIZES(X) X(n, 200)
#include "../../benchmarks/kernels/kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double *a, double *b, double *c, double *d, double *e) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[j * n + i] = 0.5 * (b[j * n + i] + c[i * n + j]);
            d[j * n + i] = 0.5 * (a[j * n + i] + e[i + j]);
        }
}

static void allocate(void) {
    output("a", DOUBLES, n * n + 2);
    input(DOUBLES, n * n);
    input(DOUBLES, n * n);
    output("d", DOUBLES, n * n + 1);
    input(DOUBLES, 2 * n);
}

void call(void **a) {
    double *first = a[0];
    kernel(SIZE_ARGUMENTS first, a[1], a[2], a[3], a[4]);
    kernel(SIZE_ARGUMENTS first, first + 1, a[3], first + 2, a[3]);
}
