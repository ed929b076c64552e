// Is called by linked.mlir, and calls library.mlir, through their C interfaces.

#include <stdint.h>
#include <stdlib.h>

struct cell { int32_t *allocated, *aligned; int64_t offset; };
struct row { int32_t *allocated, *aligned; int64_t offset, size, stride; };
struct grid { int32_t *allocated, *aligned; int64_t offset, sizes[2], strides[2]; };
struct unranked { int64_t rank; void *descriptor; };
struct column_results { int8_t rows; struct row column; int64_t index; };
struct results { struct row column; int64_t digits; };

void _mlir_ciface_column(struct column_results *, struct grid *, int64_t);
void _mlir_ciface_filled(struct unranked *, int64_t, struct cell *);
int64_t _mlir_ciface_private_rank(struct unranked *);

void _mlir_ciface_through_c(struct results *results, struct grid *grid, struct unranked *any) {
  struct column_results first;
  _mlir_ciface_column(&first, grid, 0);
  int32_t five = 5;
  struct unranked made;
  _mlir_ciface_filled(&made, 4, &(struct cell){&five, &five, 0});
  struct row *row = made.descriptor;
  results->column = first.column;
  results->digits = 1000 * first.rows + 100 * _mlir_ciface_private_rank(any) + 10 * made.rank +
                    row->aligned[3] + (uintptr_t)row->aligned % 64;
  free(row->allocated);
  free(row);
}
