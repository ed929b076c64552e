// RUN: %S/inputs/compare.sh %s --remarks=forward-optree --passes='sroa,simplifycfg,scop(forward-optree,ast<print>,codegen)' | FileCheck %s
#include "inputs/kernel.h"

// CHECK: 'scale': 'mul' is computed where it is read
// CHECK: for (c2
// CHECK-NEXT: C[c0][c2] = {{.*}}1.5 * A[c0][c1]
KERNEL(scale) {
    EACH(i) EACH(k) {
        double factor = 1.5 * A[i][k];
        EACH(j) C[i][j] += factor * B[k][j];
    }
}

// The loop changes the element that the scalar was computed from.
// CHECK-LABEL: loops of {{.*}}clobbered
// CHECK: mul = 1.5 * A[c0][c0];
KERNEL(clobbered) {
    EACH(i) {
        double factor = 1.5 * A[i][i];
        EACH(j) A[i][j] += factor * B[i][j];
    }
}

// A division is too dear to repeat.
// CHECK-LABEL: loops of {{.*}}costly
// CHECK: div = 1.5 / A[
KERNEL(costly) {
    EACH(i) {
        double factor = 1.5 / A[i][i];
        EACH(j) C[i][j] = factor * B[i][j];
    }
}

KERNELS(scale, clobbered, costly)
