/* Durbin's recursion for the Yule-Walker equations of the autocorrelations r. */

#define SIZES(X) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double r[n], double y[n]) {
    if (n < 1) return;
    double z[n], alpha = -r[0], beta = 1;
    y[0] = -r[0];
    for (int k = 1; k < n; k++) {
        beta = (1 - alpha * alpha) * beta;
        double sum = 0;
        for (int i = 0; i < k; i++) sum += r[k - i - 1] * y[i];
        alpha = -(r[k] + sum) / beta;
        for (int i = 0; i < k; i++) z[i] = y[i] + alpha * y[k - i - 1];
        for (int i = 0; i < k; i++) y[i] = z[i];
        y[k] = alpha;
    }
}

static void allocate(void) {
    double *r = input(DOUBLES, n);
    for (int i = 0; i < n; i++) r[i] /= 4 * n; /* The Toeplitz matrix must be definite. */
    output("y", DOUBLES, n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
