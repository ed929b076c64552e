/* The shortest distances between all pairs of nodes. */

#define SIZES(X) X(n, 2800)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS int D[n][n]) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                D[i][j] = D[i][j] < D[i][k] + D[k][j] ? D[i][j] : D[i][k] + D[k][j];
}

static void allocate(void) {
    output("D", INTS, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0]); }
