/* A matrix product over rows that are allocated one by one. */

#define SIZES(X) X(n, 600)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double **c, double **a, double **b) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

static void matrix(const char *name) {
    double **rows = malloc(n * sizeof *rows);
    for (int i = 0; i < n; i++) adopt(name, DOUBLES, n, rows[i] = malloc(n * sizeof **rows));
    pass_argument(rows);
}

static void allocate(void) {
    matrix("c");
    matrix(NULL);
    matrix(NULL);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
