/* D = alpha A B C + beta D, through T = alpha A B. */

#define SIZES(X) X(ni, 800) X(nj, 900) X(nk, 1100) X(nl, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double alpha, double beta, double T[ni][nj], double A[ni][nk],
                   double B[nk][nj], double C[nj][nl], double D[ni][nl]) {
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nj; j++) {
            T[i][j] = 0;
            for (int k = 0; k < nk; k++) T[i][j] += alpha * A[i][k] * B[k][j];
        }
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nl; j++) {
            D[i][j] *= beta;
            for (int k = 0; k < nj; k++) D[i][j] += T[i][k] * C[k][j];
        }
}

static void allocate(void) {
    output("T", DOUBLES, ni * nj);
    input(DOUBLES, ni * nk);
    input(DOUBLES, nk * nj);
    input(DOUBLES, nj * nl);
    output("D", DOUBLES, ni * nl);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 1.5, 1.2, a[0], a[1], a[2], a[3], a[4]); }
