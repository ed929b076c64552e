// RUN: %S/../polyhedral/inputs/compare.sh %s --remarks=codegen | FileCheck %s
// RUN: %S/../polyhedral/inputs/compare.sh %s --pass-option=plan:miniature
// RUN: %S/../polyhedral/inputs/compare.sh %s --pass-option=plan:miniature --parallel
#include "../polyhedral/inputs/kernel.h"

// CHECK-LABEL: 'by_columns': new loops: interchanged; in vectors
// CHECK: for (i =
// CHECK-NEXT: for (j = {{.*}} // in vectors
KERNEL(by_columns) {
    EACH(j) EACH(i) C[i][j] = A[i][j] * B[i][j];
}

// The other order would read an element before it is written.
// CHECK-LABEL: 'held_in_order': new loops
// CHECK: for (j =
// CHECK-NEXT: for (i = {{.*}} // in vectors
// CHECK-NEXT: C[j][i] =
KERNEL(held_in_order) {
    for (long j = 1; j < n; j++)
        for (long i = 0; i < n - 1; i++) C[j][i] = C[j - 1][i + 1] + A[j][i];
}

// The recurrence would keep the other statement out of vectors.
// CHECK-LABEL: 'distributed': new loops
// CHECK: for (j = {{.*}} // in vectors
// CHECK-NEXT: B[i][j] =
KERNEL(distributed) {
    EACH(i) for (long j = 1; j < n; j++) {
        B[i][j] = A[i][j] * 3;
        C[i][j] = C[i][j - 1] / 2 + B[i][j];
    }
}

// Both nests walk the rows of one matrix.
// CHECK-LABEL: 'shared_matrix': new loops: fused in strips
// CHECK: for (i_by16 =
KERNEL(shared_matrix) {
    EACH(i) EACH(j) B[0][i] += A[i][j] * C[0][j];
    EACH(i) EACH(j) C[1][i] += A[j][i] * C[2][j];
}

// Each column needs a copy of the scalar before the loops can change places.
// CHECK-LABEL: 'scalar_state': new loops: {{.*}}temporaries expanded
// CHECK: temporary {{.*}}_each[0 .. n - 1];
KERNEL(scalar_state) {
    EACH(j) {
        double last = 0, older = 0;
        EACH(i) {
            C[i][j] = A[i][j] + last / 2 - older / 4;
            older = last;
            last = C[i][j];
        }
    }
}

// Rows run in the lanes, forwards and then backwards, through squares that are transposed.
// CHECK-LABEL: 'along_rows': new loops: {{.*}}outer loop in vectors
KERNEL(along_rows) {
    EACH(i) {
        for (long j = 1; j < n; j++) C[i][j] = (A[i][j] + A[i][j - 1]) / (C[i][j - 1] + 2);
        for (long j = n - 2; j >= 0; j--) B[i][j] = B[i][j] / (B[i][j + 1] + 2) + C[i][j];
    }
}

// CHECK-LABEL: 'every_other': new loops: in vectors
KERNEL(every_other) {
    EACH(i) for (long j = 0; j < n / 2; j++) C[i][j] = (A[i][2 * j] - 1) / A[i][2 * j + 1];
}

// The sums of several rows overlap, though another loop of the row is in vectors.
// CHECK-LABEL: 'normalized': new loops
// CHECK: for (i = {{.*}} // 4 at once
KERNEL(normalized) {
    EACH(i) {
        double sum = 0;
        EACH(j) sum += A[i][j];
        EACH(j) C[i][j] = A[i][j] / sum;
    }
}

// Neither loop is parallel, but rows that lag behind each other can run side by side.
// CHECK-LABEL: 'skewed': new loops: unrolled and jammed
// CHECK: for (i = {{.*}} // 8 at once
// CHECK-NEXT: for (j = 2 * i
KERNEL(skewed) {
    for (long i = 1; i < n; i++)
        for (long j = 1; j < n - 1; j++) A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 3;
}

// CHECK-LABEL: 'triangular_solve': new loops: split into boxes and borders
// CHECK: for (j = 0; j < 16 * i_by16; j++)
KERNEL(triangular_solve) {
    double *x = B[0];
    EACH(i) {
        for (long j = 0; j < i; j++) x[i] -= A[i][j] * x[j] / 64;
        x[i] /= A[i][i] + 1;
    }
}

// Rows of different lengths run side by side once their sums have a loop of their own.
// CHECK-LABEL: 'triangular_sums': new loops
// CHECK: for (i = {{.*}} // 8 at once
// CHECK-NEXT: for (j =
KERNEL(triangular_sums) {
    EACH(i) {
        double sum = 0;
        for (long j = 0; j < i; j++) sum += A[i][j] * B[0][j];
        C[0][i] += sum * 3;
    }
}

// CHECK-LABEL: 'sliding_sums': new loops
// CHECK: for (i = {{.*}} // 4 at once
// CHECK-NEXT: for (j = i; {{.*}} // in vectors
KERNEL(sliding_sums) {
    for (long i = 0; i < n / 2; i++)
        for (long j = 0; j < n / 2; j++) C[0][i + j] += A[0][i] * B[0][j];
}

KERNELS(by_columns, held_in_order, distributed, shared_matrix, scalar_state, along_rows, every_other, normalized,
        skewed, triangular_solve, triangular_sums, sliding_sums)
