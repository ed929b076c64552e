/* gemm.c's computation by OpenBLAS, as a yardstick. Link with -lopenblas. */

#define SIZES(X) X(ni, 1000) X(nj, 1100) X(nk, 1200)
#include "../kernel.h"

enum { ROW_MAJOR = 101, AS_IS = 111 };

void cblas_dgemm(int order, int form_of_a, int form_of_b, int rows, int columns, int depth,
                 double alpha, const double *a, int stride_of_a, const double *b, int stride_of_b,
                 double beta, double *c, int stride_of_c);

static void allocate(void) {
    output("C", DOUBLES, ni * nj);
    input(DOUBLES, ni * nk);
    input(DOUBLES, nk * nj);
}

void call(void **a) {
    cblas_dgemm(ROW_MAJOR, AS_IS, AS_IS, ni, nj, nk, 1.5, a[1], nk, a[2], nj, 1.2, a[0], nj);
}
