/* A filter with a finite impulse response. */

#define SIZES(X) X(n, 400000) X(taps, 512)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double y[n], double x[n + taps], double h[taps]) {
    for (int i = 0; i < n; i++) {
        y[i] = 0;
        for (int k = 0; k < taps; k++) y[i] += h[k] * x[i + taps - k - 1];
    }
}

static void allocate(void) {
    output("y", DOUBLES, n);
    input(DOUBLES, n + taps);
    input(DOUBLES, taps);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
