// RUN: %S/../polyhedral/inputs/compare.sh %s --remarks=codegen | FileCheck %s
// RUN: %S/../polyhedral/inputs/compare.sh %s --pass-option=plan:miniature
// RUN: %S/../polyhedral/inputs/compare.sh %s --pass-option=plan:miniature --parallel
#include "../polyhedral/inputs/kernel.h"

// What depends on one side only is computed while it is copied.
// CHECK-LABEL: 'transposed': new loops: packed into register tiles
// CHECK: left[band][depth][row] = A[{{.*}}] * 1.5;
// CHECK: right[panel][depth][column] = B[
KERNEL(transposed) {
    EACH(i) EACH(j) EACH(k) C[i][j] += 1.5 * A[k][i] * B[j][k];
}

// CHECK-LABEL: 'greatest_difference': new loops: packed into register tiles
KERNEL(greatest_difference) {
    EACH(k) EACH(j) EACH(i) {
        double difference = A[i][k] - B[k][j];
        C[i][j] = difference > C[i][j] ? difference : C[i][j];
    }
}

// CHECK-LABEL: 'backwards': new loops: packed into register tiles
KERNEL(backwards) {
    for (long i = n - 1; i >= 0; i--)
        for (long j = i; j >= 0; j--)
            for (long k = n - 1; k >= 0; k--) C[i][j] -= A[i][k] * B[k][j];
}

// CHECK-LABEL: 'elimination': new loops: split into boxes and borders; {{.*}}packed into register tiles
KERNEL(elimination) {
    EACH(k) for (long i = k + 1; i < n; i++) {
        A[i][k] /= A[k][k] + 100;
        for (long j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];
    }
}

// The pivot's row and column change while they are in use, so the product reads copies of them.
// CHECK-LABEL: 'closure': new loops: {{.*}}packed into register tiles
// CHECK: temporary saved[0 .. 63]
KERNEL(closure) {
    EACH(k) EACH(i) EACH(j) A[i][j] = A[i][j] / 2 + (A[i][k] - A[k][j]) / 4;
}

// The row of scratch must end as the last iteration leaves it.
// CHECK-LABEL: 'scratch_row': new loops: {{.*}}packed into register tiles{{.*}}temporaries expanded
KERNEL(scratch_row) {
    double *row = C[0];
    EACH(i) {
        EACH(j) {
            row[j] = 0;
            EACH(k) row[j] += A[i][k] * B[k][j];
        }
        EACH(j) A[i][j] = row[j];
    }
}

// A tile's spare lanes would divide by zero.
// CHECK-LABEL: 'quotients': new loops
// CHECK-NOT: packed
// CHECK: for (
KERNEL(quotients) {
    long(*a)[n] = (void *)A, (*b)[n] = (void *)B, (*c)[n] = (void *)C;
    EACH(j) EACH(i) EACH(k) c[i][j] += a[i][k] / (b[k][j] >> 40);
}

KERNELS(transposed, greatest_difference, backwards, elimination, closure, scratch_row, quotients)
