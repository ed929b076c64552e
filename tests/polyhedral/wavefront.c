// RUN: %S/inputs/compare.sh %s --remarks=codegen --pass-option=plan:miniature --parallel | FileCheck %s
#include "inputs/kernel.h"

#define SWEEPS(also)                                                               \
    unsigned long(*a)[n] = (void *)A, (*b)[n] = (void *)B, *c = (void *)C;         \
    EACH(t) {                                                                      \
        for (long i = 1; i < n - 1; i++) EACH(j) b[i][j] = a[i - 1][j] + a[i + 1][j] * 3; \
        for (long i = 1; i < n - 1; i++) EACH(j) {                                 \
            a[i][j] = b[i - 1][j] + b[i + 1][j] * 5;                               \
            also;                                                                  \
        }                                                                          \
    }

// CHECK: 'alone': new loops: tiled in time
// CHECK: as a wavefront
KERNEL(alone) { SWEEPS() }

// Tiles may add to the checksum in any order, but not at once.
// CHECK: 'with_checksum': new loops: tiled in time
// CHECK-NOT: as a wavefront
KERNEL(with_checksum) { SWEEPS(c[j] ^= a[i][j]) }

KERNELS(alone, with_checksum)
