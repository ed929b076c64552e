/* A product of bytes, summed in ints. */

#define SIZES(X) X(ni, 800) X(nj, 900) X(nk, 700)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS int C[ni][nj], char A[ni][nk], char B[nk][nj]) {
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nj; j++)
            for (int k = 0; k < nk; k++) C[i][j] += A[i][k] * B[k][j];
}

static void allocate(void) {
    output("C", INTS, ni * nj);
    input(BYTES, ni * nk);
    input(BYTES, nk * nj);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
