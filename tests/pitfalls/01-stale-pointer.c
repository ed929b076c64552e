/* A load looks invariant, but one iteration changes the pointer that it goes through. */

#define SIZES(X) X(n, 200)
#include "../../benchmarks/kernels/kernel.h"

struct box {
    double *data;
};

KERNEL void kernel(SIZE_PARAMETERS double out[n][n], struct box *box, double *other) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            out[j][i] += box->data[0];
            if (i == n / 2 && j == 1) box->data = other;
        }
}

static void allocate(void) {
    output("out", DOUBLES, n * n);
    input(DOUBLES, 1);
    input(DOUBLES, 1);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], &(struct box){a[1]}, a[2]); }
