/* A walk down the columns of a vector of vectors, whose rows are found inside the nest. */

#define SIZES(X) X(n, 2000)
#include "../../benchmarks/kernels/kernel.h"

#include <vector>

using Rows = std::vector<std::vector<double>>;

extern "C" KERNEL void kernel(Rows &rows) {
    size_t order = rows.size();
    for (size_t j = 0; j < order; j++)
        for (size_t i = 1; i < order; i++) rows[i][j] += 0.5 * rows[i - 1][j];
}

static void allocate() {
    auto *rows = new Rows(n, std::vector<double>(n));
    for (auto &row : *rows) adopt("rows", DOUBLES, n, row.data());
    pass_argument(rows);
}

void call(void **a) { kernel(*(Rows *)a[0]); }
