// RUN: %S/inputs/compare.sh %s --parallel --passes='inferattrs,prepare<O3>,scop(forward-optree,dependences<print>,schedule<tile-sizes=3,5>,codegen)' | FileCheck %s
#include <math.h>

#include "inputs/kernel.h"

// CHECK-LABEL: in 'sweep':
// CHECK-NEXT: read-after-write on MemRef_A: [n] -> { Stmt0[i0, i1] -> Stmt0[1 + i0, -1 + i1] :
// CHECK-NEXT: write-after-read on MemRef_A: [n] -> { Stmt0[i0, i1] -> Stmt0[i0, 1 + i1] :
KERNEL(sweep) {
    for (long i = 1; i < n; i++)
        for (long j = 0; j < n - 1; j++) A[i][j] = A[i - 1][j + 1] + A[i][j + 1];
}

// A read depends on the last write alone.
// CHECK-LABEL: in 'last_write':
// CHECK-NEXT: read-after-write on MemRef_B: [n] -> { Stmt0[i0, i1] -> Stmt1[i0, i1] :
// CHECK-NEXT: write-after-read on MemRef_B: [n] -> { Stmt1[i0, i1] -> Stmt0[1 + i0, i1] :
// CHECK-NEXT: write-after-write on MemRef_B: [n] -> { Stmt0[i0, i1] -> Stmt0[1 + i0, i1] :
KERNEL(last_write) {
    EACH(i) {
        EACH(j) B[0][j] = A[i][j];
        EACH(j) C[i][j] = B[0][j] + 1;
    }
}

// CHECK-LABEL: in 'integer_sum':
// CHECK-NEXT: reduction on MemRef_C:
// CHECK-NOT: -after-
KERNEL(integer_sum) {
    long(*terms)[n] = (void *)A, *sums = (void *)C;
    EACH(i) EACH(j) sums[j] += terms[i][j] >> 20;
}

// Its order decides the rounding.
// CHECK-LABEL: in 'float_sum':
// CHECK-NEXT: read-after-write on MemRef_C:
KERNEL(float_sum) {
    EACH(i) EACH(j) C[0][j] += A[i][j];
}

// The last call that fails decides errno.
// CHECK-LABEL: in 'failing':
// CHECK: write-after-write on errno:
KERNEL(failing) {
    EACH(i) EACH(j) {
        B[i][j] = exp(A[i][j] * 700);
        C[j][i] = fmin(acos(A[i][j] + 0.05), 9);
    }
}

KERNELS(sweep, last_write, integer_sum, float_sum, failing)
