/* G = (A B) (C D), through E = A B and F = C D. */

#define SIZES(X) X(ni, 800) X(nj, 900) X(nk, 1000) X(nl, 1100) X(nm, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double E[ni][nj], double A[ni][nk], double B[nk][nj],
                   double F[nj][nl], double C[nj][nm], double D[nm][nl], double G[ni][nl]) {
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nj; j++) {
            E[i][j] = 0;
            for (int k = 0; k < nk; k++) E[i][j] += A[i][k] * B[k][j];
        }
    for (int i = 0; i < nj; i++)
        for (int j = 0; j < nl; j++) {
            F[i][j] = 0;
            for (int k = 0; k < nm; k++) F[i][j] += C[i][k] * D[k][j];
        }
    for (int i = 0; i < ni; i++)
        for (int j = 0; j < nl; j++) {
            G[i][j] = 0;
            for (int k = 0; k < nj; k++) G[i][j] += E[i][k] * F[k][j];
        }
}

static void allocate(void) {
    output("E", DOUBLES, ni * nj);
    input(DOUBLES, ni * nk);
    input(DOUBLES, nk * nj);
    output("F", DOUBLES, nj * nl);
    input(DOUBLES, nj * nm);
    input(DOUBLES, nm * nl);
    output("G", DOUBLES, ni * nl);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3], a[4], a[5], a[6]); }
