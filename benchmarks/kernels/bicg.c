/* The two products of a biconjugate gradient step: s = A' r and q = A p. */

#define SIZES(X) X(m, 1900) X(n, 2100)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][m], double s[m], double q[n], double p[m],
                   double r[n]) {
    for (int j = 0; j < m; j++) s[j] = 0;
    for (int i = 0; i < n; i++) {
        q[i] = 0;
        for (int j = 0; j < m; j++) {
            s[j] += r[i] * A[i][j];
            q[i] += A[i][j] * p[j];
        }
    }
}

static void allocate(void) {
    input(DOUBLES, n * m);
    output("s", DOUBLES, m);
    output("q", DOUBLES, n);
    input(DOUBLES, m);
    input(DOUBLES, n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3], a[4]); }
