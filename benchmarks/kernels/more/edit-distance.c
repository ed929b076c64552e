/* The table of edit distances between the prefixes of two strings. */

#define SIZES(X) X(n, 8000) X(m, 8000)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS char s[n], char t[m], int D[n + 1][m + 1]) {
    for (int i = 0; i <= n; i++) D[i][0] = i;
    for (int j = 0; j <= m; j++) D[0][j] = j;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            int best = D[i - 1][j - 1] + (s[i - 1] != t[j - 1]);
            if (D[i - 1][j] + 1 < best) best = D[i - 1][j] + 1;
            if (D[i][j - 1] + 1 < best) best = D[i][j - 1] + 1;
            D[i][j] = best;
        }
}

static void allocate(void) {
    input(BYTES, n);
    input(BYTES, m);
    output("D", INTS, (n + 1) * (m + 1));
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
