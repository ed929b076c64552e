// RUN: %S/inputs/compare.sh %s --remarks=delicm --passes='prepare<O3>,loop(loop-rotate,licm),gvn,scop(simplify,delicm,simplify,ast<print>,codegen)' | FileCheck %s
#include "inputs/kernel.h"

// CHECK: 'accumulate': 'sum' is kept in 'C'
// CHECK: C[c0][c1] = 0.0;
// CHECK-NEXT: for (c2
// CHECK-NEXT: C[c0][c1] = A[c0][c2] * B[c2][c1] + C[c0][c1];
// CHECK-NEXT: }
KERNEL(accumulate) {
    EACH(i) EACH(j) {
        double sum = 0;
        EACH(k) sum += A[i][k] * B[k][j];
        C[i][j] = sum;
    }
}

// licm keeps this element in a register.
// CHECK: 'promoted': '{{.*}}' is kept in 'C'
// CHECK: for (c1
// CHECK-NEXT: for (c2
// CHECK-NEXT: C[c0][c1] = A[c0][c2] * B[c2][c1] + C[c0][c1];
KERNEL(promoted) {
    EACH(i) EACH(j) EACH(k) C[i][j] += A[i][k] * B[k][j];
}

// The element that gets the sum is read meanwhile.
// CHECK-LABEL: loops of {{.*}}kept
// CHECK: sum = 0.0;
KERNEL(kept) {
    EACH(i) EACH(j) {
        double sum = 0;
        EACH(k) sum += C[i][k] * B[k][j];
        C[i][j] = sum / n;
    }
}

// It gets the sum only sometimes.
// CHECK-LABEL: loops of {{.*}}guarded
// CHECK: sum = 0.0;
KERNEL(guarded) {
    EACH(i) EACH(j) {
        double sum = 0;
        EACH(k) sum += A[i][k] * B[k][j];
        if (A[i][j] > 0.5) C[i][j] = sum;
    }
}

// Something else is written to it meanwhile.
// CHECK-LABEL: loops of {{.*}}disturbed
// CHECK: sum = 0.0;
KERNEL(disturbed) {
    EACH(i) EACH(j) {
        double sum = 0;
        EACH(k) {
            sum += A[i][k];
            C[i][k] = B[k][j];
        }
        C[i][j] = sum;
    }
}

KERNELS(accumulate, promoted, kept, guarded, disturbed)
