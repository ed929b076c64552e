/* Multiplies the last axis of a tensor by a matrix, in place. */

#define SIZES(X) X(nr, 150) X(nq, 140) X(np, 160)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[nr][nq][np], double C[np][np], double sum[np]) {
    for (int r = 0; r < nr; r++)
        for (int q = 0; q < nq; q++) {
            for (int p = 0; p < np; p++) {
                sum[p] = 0;
                for (int s = 0; s < np; s++) sum[p] += A[r][q][s] * C[s][p];
            }
            for (int p = 0; p < np; p++) A[r][q][p] = sum[p];
        }
}

static void allocate(void) {
    output("A", DOUBLES, nr * nq * np);
    input(DOUBLES, np * np);
    output("sum", DOUBLES, np);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
