/* Nussinov's RNA folding: S[i][j] is the most pairs that bases i to j can form. Two bases pair
   when their codes add up to 3, unless they are neighbours. */

#define SIZES(X) X(n, 2500)
#include "kernel.h"

#define MAX(a, b) ((a) >= (b) ? (a) : (b))

KERNEL void kernel(SIZE_PARAMETERS char base[n], int S[n][n]) {
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++) {
            if (j - 1 >= 0) S[i][j] = MAX(S[i][j], S[i][j - 1]);
            if (i + 1 < n) S[i][j] = MAX(S[i][j], S[i + 1][j]);
            if (j - 1 >= 0 && i + 1 < n) {
                if (i < j - 1)
                    S[i][j] = MAX(S[i][j], S[i + 1][j - 1] + (base[i] + base[j] == 3 ? 1 : 0));
                else
                    S[i][j] = MAX(S[i][j], S[i + 1][j - 1]);
            }
            for (int k = i + 1; k < j; k++) S[i][j] = MAX(S[i][j], S[i][k] + S[k + 1][j]);
        }
}

static void allocate(void) {
    input(BYTES, n);
    int *S = output("S", INTS, n * n);
    for (int i = 0; i < n * n; i++) S[i] = 0;
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
