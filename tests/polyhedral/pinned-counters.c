// Statements that run for just one value of a counter.
// RUN: %S/inputs/compare.sh %s --remarks=plan,codegen | FileCheck %s
// RUN: %S/inputs/compare.sh %s --remarks=plan,codegen --pass-option=plan:miniature --parallel | FileCheck %s
#include "inputs/kernel.h"

#define FROM_ONE(counter) for (long counter = 1; counter < n; counter++)
#define BY_COLUMNS EACH(i) EACH(j) B[j][i] += A[j][i]

// The scalar gets a copy for each value of the counter that is gone.
// CHECK: 'on_the_diagonal': new loops
KERNEL(on_the_diagonal) {
    EACH(i) EACH(j) {
        double t = A[i][j] / 3 + 1 / A[i][j];
        B[i][j] += t * t;
        A[i][j] -= t;
        if (i == j) C[i][0] += t * 3;
    }
}

// The scalar stays in a register.
// CHECK: 'in_a_recurrence': new loops
KERNEL(in_a_recurrence) {
    FROM_ONE(i) {
        double t = 1 / A[i - 1][n - 1] + B[i][0] / 3;
        FROM_ONE(j) {
            if (i == 5) C[0][j] += t * A[i][j - 1];
            A[i][j] = A[i][j] * t + C[0][j];
        }
        B[i][0] *= t;
    }
    BY_COLUMNS;
}

// One statement has the iterator where the other has a number, and yet that level is done.
// CHECK: 'in_one_round': new loops
KERNEL(in_one_round) {
    FROM_ONE(i) FROM_ONE(k) FROM_ONE(j) {
        A[k][j] = A[k][j] / 2 + C[k - 1][j] + A[k - 1][j] / 8;
        if (i == 3) C[k][j] = C[k][j] / 2 + A[k][j];
    }
    BY_COLUMNS;
}

// The terms come in the order of falling depths.
// CHECK: 'against_the_depth': new loops
KERNEL(against_the_depth) {
    for (long l = -n; l < 3 * n; l++)
        EACH(i) EACH(j) EACH(k) if (l + 2 * k == n) C[i][j] = C[i][j] / 2 + A[i][k] * B[k][j];
}

KERNELS(on_the_diagonal, in_a_recurrence, in_one_round, against_the_depth)
