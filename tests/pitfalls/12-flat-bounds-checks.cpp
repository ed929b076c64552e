/* Each access compares a flat index with a product of sizes, and throws. The second call does
   throw, part of the way through, and must leave exactly what it had written by then. */

#define SIZES(X) X(h, 1000) X(w, 1200)
#include "../../benchmarks/kernels/kernel.h"

struct OutOfBounds {};

struct Grid {
    long rows, columns;
    double *data;

    double &at(long row, long column) {
        if ((size_t)(row * columns + column) >= (size_t)(rows * columns)) throw OutOfBounds();
        return data[row * columns + column];
    }
};

extern "C" KERNEL void kernel(Grid to, Grid from) {
    for (long column = 0; column < to.columns; column++)
        for (long row = 0; row < to.rows; row++) to.at(row, column) += 2 * from.at(row, column);
}

static void allocate() {
    output("to", DOUBLES, h * w);
    input(DOUBLES, h * w);
    output("throws", INTS, 1);
}

void call(void **a) {
    Grid to{h, w, (double *)a[0]}, from{h, w, (double *)a[1]};
    kernel(to, from);
    try {
        from.rows /= 2;
        kernel(to, from);
    } catch (OutOfBounds) {
        ++*(int *)a[2];
    }
}
