/* A product of matrices whose sizes, strides and data are the fields of a struct. */

#define SIZES(X) X(n, 600) X(m, 700) X(p, 650)
#include "../kernel.h"

struct matrix {
    int rows, columns, stride;
    double *data;
};

#define AT(matrix, i, j) (matrix)->data[(i) * (matrix)->stride + (j)]

KERNEL void kernel(struct matrix *c, const struct matrix *a, const struct matrix *b) {
    for (int i = 0; i < c->rows; i++)
        for (int j = 0; j < c->columns; j++) {
            AT(c, i, j) = 0;
            for (int k = 0; k < a->columns; k++) AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
        }
}

static void matrix(const char *name, int rows, int columns) {
    int stride = columns + 3;
    struct matrix *made = malloc(sizeof *made);
    *made = (struct matrix){rows, columns, stride, malloc(rows * stride * sizeof(double))};
    adopt(name, DOUBLES, rows * stride, made->data);
    pass_argument(made);
}

static void allocate(void) {
    matrix("c", n, m);
    matrix(NULL, n, p);
    matrix(NULL, p, m);
}

void call(void **a) { kernel(a[0], a[1], a[2]); }
