// RUN: %S/inputs/compare.sh %s --remarks=dead-instances --passes='inferattrs,prepare<O3>,scop(dead-instances,ast<print>,codegen)' | FileCheck %s
#include <math.h>

#include "inputs/kernel.h"

// CHECK: 'partly': a write to 'C' runs only where it is used
// CHECK: for (c1 = c0; c1 < n; c1++)
// CHECK-NEXT: C[c0][c1] = A[c0][c1] * 2.0;
KERNEL(partly) {
    EACH(i) EACH(j) C[i][j] = A[i][j] * 2;
    EACH(i) for (long j = 0; j < i; j++) C[i][j] = B[i][j] + 1;
}

// CHECK: 'wholly': a write to 'C' is dropped
// CHECK-NOT: * 2.0
KERNEL(wholly) {
    EACH(i) EACH(j) C[i][j] = A[i][j] * 2;
    EACH(i) EACH(j) C[j][i] = B[i][j] + 1;
}

// CHECK-LABEL: loops of {{.*}}read_first
// CHECK: for (c1 = 0; c1 < n; c1++)
// CHECK-NEXT: * 2.0;
KERNEL(read_first) {
    EACH(i) EACH(j) C[i][j] = A[i][j] * 2;
    EACH(i) EACH(j) C[j][i] += B[i][j];
}

// CHECK-LABEL: loops of {{.*}}sets_errno
// CHECK: for (c1 = 0; c1 < n; c1++)
// CHECK-NEXT: sqrt(
KERNEL(sets_errno) {
    EACH(i) EACH(j) C[i][j] = sqrt(A[i][j] - 0.5);
    EACH(i) EACH(j) C[j][i] = B[i][j] + 1;
}

KERNELS(partly, wholly, read_first, sets_errno)
