/* A = Q R by the modified Gram-Schmidt process. */

#define SIZES(X) X(m, 1000) X(n, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double A[m][n], double R[n][n], double Q[m][n]) {
    for (int k = 0; k < n; k++) {
        double squares = 0;
        for (int i = 0; i < m; i++) squares += A[i][k] * A[i][k];
        R[k][k] = sqrt(squares);
        for (int i = 0; i < m; i++) Q[i][k] = A[i][k] / R[k][k];
        for (int j = k + 1; j < n; j++) {
            R[k][j] = 0;
            for (int i = 0; i < m; i++) R[k][j] += Q[i][k] * A[i][j];
            for (int i = 0; i < m; i++) A[i][j] -= Q[i][k] * R[k][j];
        }
    }
}

static void allocate(void) {
    output("A", DOUBLES, m * n);
    output("R", DOUBLES, n * n);
    output("Q", DOUBLES, m * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
