/* Solves A x = b: factors A = L U, then substitutes forwards and backwards. */

#define SIZES(X) X(n, 2000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[n][n], double b[n], double x[n], double y[n]) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            double rest = A[i][j];
            for (int k = 0; k < j; k++) rest -= A[i][k] * A[k][j];
            A[i][j] = rest / A[j][j];
        }
        for (int j = i; j < n; j++) {
            double rest = A[i][j];
            for (int k = 0; k < i; k++) rest -= A[i][k] * A[k][j];
            A[i][j] = rest;
        }
    }
    for (int i = 0; i < n; i++) {
        double rest = b[i];
        for (int j = 0; j < i; j++) rest -= A[i][j] * y[j];
        y[i] = rest;
    }
    for (int i = n - 1; i >= 0; i--) {
        double rest = y[i];
        for (int j = i + 1; j < n; j++) rest -= A[i][j] * x[j];
        x[i] = rest / A[i][i];
    }
}

static void allocate(void) {
    strengthen_diagonal(output("A", DOUBLES, n * n), n);
    input(DOUBLES, n);
    output("x", DOUBLES, n);
    output("y", DOUBLES, n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3]); }
