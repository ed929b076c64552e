/* Pearson's correlation of m variables over n observations. */

#define SIZES(X) X(m, 1200) X(n, 1400)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double count, double X[n][m], double R[m][m], double mean[m],
                   double deviation[m]) {
    for (int j = 0; j < m; j++) {
        mean[j] = 0;
        for (int i = 0; i < n; i++) mean[j] += X[i][j];
        mean[j] /= count;
    }
    for (int j = 0; j < m; j++) {
        deviation[j] = 0;
        for (int i = 0; i < n; i++) deviation[j] += (X[i][j] - mean[j]) * (X[i][j] - mean[j]);
        deviation[j] /= count;
        deviation[j] = sqrt(deviation[j]);
        deviation[j] = deviation[j] <= 0.1 ? 1 : deviation[j];
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            X[i][j] -= mean[j];
            X[i][j] /= sqrt(count) * deviation[j];
        }
    for (int i = 0; i < m - 1; i++) {
        R[i][i] = 1;
        for (int j = i + 1; j < m; j++) {
            R[i][j] = 0;
            for (int k = 0; k < n; k++) R[i][j] += X[k][i] * X[k][j];
            R[j][i] = R[i][j];
        }
    }
    if (m > 0) R[m - 1][m - 1] = 1;
}

static void allocate(void) {
    output("X", DOUBLES, n * m);
    output("R", DOUBLES, m * m);
    output("mean", DOUBLES, m);
    output("deviation", DOUBLES, m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS n, a[0], a[1], a[2], a[3]); }
