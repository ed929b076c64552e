/* The sample covariance of m variables over n observations. */

#define SIZES(X) X(m, 1200) X(n, 1400)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double count, double X[n][m], double C[m][m], double mean[m]) {
    for (int j = 0; j < m; j++) {
        mean[j] = 0;
        for (int i = 0; i < n; i++) mean[j] += X[i][j];
        mean[j] /= count;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) X[i][j] -= mean[j];
    for (int i = 0; i < m; i++)
        for (int j = i; j < m; j++) {
            C[i][j] = 0;
            for (int k = 0; k < n; k++) C[i][j] += X[k][i] * X[k][j];
            C[i][j] /= count - 1;
            C[j][i] = C[i][j];
        }
}

static void allocate(void) {
    output("X", DOUBLES, n * m);
    output("C", DOUBLES, m * m);
    output("mean", DOUBLES, m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS n, a[0], a[1], a[2]); }
