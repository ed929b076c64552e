/* A product of arrays of a fixed size, whose subscripts reach the optimizer as one offset. */

#define SIZES(X) X(n, 512)
#include "../../benchmarks/kernels/kernel.h"

enum { ORDER = 512 };

KERNEL void kernel(SIZE_PARAMETERS double C[ORDER][ORDER], double A[ORDER][ORDER],
                   double B[ORDER][ORDER]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
}

static void allocate(void) {
    if (n > ORDER) abort();
    output("C", DOUBLES, n * ORDER);
    input(DOUBLES, n * ORDER);
    input(DOUBLES, n * ORDER);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
