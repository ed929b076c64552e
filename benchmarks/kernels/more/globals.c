/* C += A' B in the corner of three global arrays. */

#define SIZES(X) X(n, 600)
#include "../kernel.h"

enum { CAPACITY = 600 };

double A[CAPACITY][CAPACITY], B[CAPACITY][CAPACITY], C[CAPACITY][CAPACITY];

KERNEL void kernel(SIZE_PARAMETERS double scale) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) C[i][j] += scale * A[k][i] * B[k][j];
}

static void allocate(void) {
    if (n > CAPACITY) abort();
    adopt(NULL, DOUBLES, n * CAPACITY, A);
    adopt(NULL, DOUBLES, n * CAPACITY, B);
    adopt("C", DOUBLES, n * CAPACITY, C);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5); }
