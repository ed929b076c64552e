/* Joins an MLIR kernel to the harness. Its @kernel takes three square matrices, as
   memref<?x?xf64>, and its @large returns their default order. */

#include "harness.h"

#define MEMREF double *, double *, long, long, long, long, long
#define SQUARE(data) data, data, 0, order, order, order, 1

int large(void);
void kernel(MEMREF, MEMREF, MEMREF);

static long order;

void prepare(void) {
    order = runtime_size(0, large());
    output("A", DOUBLES, order * order);
    output("B", DOUBLES, order * order);
    output("C", DOUBLES, order * order);
}

void call(void **a) { kernel(SQUARE(a[0]), SQUARE(a[1]), SQUARE(a[2])); }
