/* For each pair of columns, sums and counts the rows in which the first is the greater. */

#define SIZES(X) X(n, 500) X(m, 400)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double X[n][m], double excess[m][m], int wins[m][m]) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < n; k++)
                if (X[k][i] > X[k][j]) {
                    excess[i][j] += X[k][i] - X[k][j];
                    wins[i][j]++;
                }
}

static void allocate(void) {
    input(DOUBLES, n * m);
    output("excess", DOUBLES, m * m);
    output("wins", INTS, m * m);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
