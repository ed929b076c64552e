// RUN: %S/inputs/compare.sh %s --remarks=simplify --passes='sroa,simplifycfg,scop(simplify,ast<print>,codegen)' | FileCheck %s
#include "inputs/kernel.h"

// CHECK: 'idle': a write to 'A' is dropped: the element holds that value
// CHECK: for (c1
// CHECK-NEXT: C[c0][c1] = B[c1][c0];
KERNEL(idle) {
    EACH(i) EACH(j) {
        A[i][j] = A[i][j];
        C[i][j] = B[j][i];
    }
}

// CHECK: 'overwritten': a write to 'C' is dropped: the next one overwrites it
// CHECK: for (c1
// CHECK-NEXT: C[c0][c1] = B[c0][c1];
KERNEL(overwritten) {
    EACH(i) EACH(j) {
        C[i][j] = 1;
        C[i][j] = B[i][j];
    }
}

// CHECK-LABEL: loops of {{.*}}read_between
// CHECK: C[c0][c1] = 1.0;
KERNEL(read_between) {
    EACH(i) EACH(j) {
        C[i][j] = 1;
        A[i][j] = C[j][i];
        C[i][j] = B[i][j];
    }
}

// CHECK-LABEL: loops of {{.*}}perhaps_overwritten
// CHECK: C[c0][c1] = 1.0;
KERNEL(perhaps_overwritten) {
    EACH(i) EACH(j) {
        C[i][j] = 1;
        if (A[i][j] > 0.5) C[i][j] = B[i][j];
    }
}

KERNELS(idle, overwritten, read_between, perhaps_overwritten)
