// RUN: %S/inputs/compare.sh %s --remarks=static-expansion --passes='prepare<O3>,scop(static-expansion,dependences<print>,schedule,codegen)' | FileCheck %s
#include "inputs/kernel.h"

// CHECK: 'row': each write to 'B' has its own element
// CHECK-NOT: write-after
KERNEL(row) {
    EACH(i) {
        EACH(j) B[0][j] = A[i][j] * 2;
        EACH(j) C[i][j] = B[0][n - 1 - j] + 1;
    }
}

// CHECK: 'scalar': each write to 'div' has its own element
// CHECK-NOT: write-after-{{.*}} on MemRef_div
KERNEL(scalar) {
    EACH(i) {
        double first = A[i][i] / 3;
        EACH(j) A[i][j] -= first;
    }
}

// The first iteration reads what the array held before.
// CHECK: 'incoming': each write to 'C' has its own element
// CHECK-NOT: write-after-write
KERNEL(incoming) {
    EACH(i) EACH(j) C[0][j] += A[i][j];
}

// CHECK: 'guarded': 'B' is not expanded: whether it is written depends on data
KERNEL(guarded) {
    EACH(i) EACH(j) if (A[i][j] > 0.5) B[0][j] = A[i][j];
}

KERNELS(row, scalar, incoming, guarded)
