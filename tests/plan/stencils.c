// RUN: %S/../polyhedral/inputs/compare.sh %s --remarks=codegen | FileCheck %s
// RUN: %S/../polyhedral/inputs/compare.sh %s --pass-option=plan:miniature
// RUN: %S/../polyhedral/inputs/compare.sh %s --pass-option=plan:miniature --parallel
#include "../polyhedral/inputs/kernel.h"
// RUN: lapidary cc -O3 -c %s -Xlapidary --parallel -Xlapidary --remarks=codegen 2>&1 | FileCheck %s --check-prefix=THREADS

// CHECK-LABEL: 'two_grids': new loops: tiled in time
// THREADS-LABEL: 'two_grids': new loops
// THREADS: for (t_by{{.*}} // on threads, as a wavefront
KERNEL(two_grids) {
    for (long t = 0; t < n / 2; t++) {
        for (long i = 2; i < n - 2; i++) EACH(j) B[i][j] = (A[i - 2][j] + A[i + 1][j]) / 2;
        EACH(j) B[0][j] = t;
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n; j++) A[i][j] = (B[i - 1][j] + B[i + 1][j - 1]) / 2;
    }
}

// Its last row reads its first, so no skew keeps a tile's rows together.
// CHECK-LABEL: 'mirrored': new loops
// CHECK-NOT: tiled in time
// CHECK: for (t = 0;
// THREADS-LABEL: 'mirrored': new loops
// THREADS: for (t = 0;
// THREADS-NEXT: for (i = {{.*}} on threads
KERNEL(mirrored) {
    EACH(t) {
        EACH(i) EACH(j) B[i][j] = (A[n - 1 - i][n - 1 - j] + A[i][j]) / 3;
        EACH(i) EACH(j) A[i][j] = B[n - 1 - i][j] + 1;
    }
}

KERNELS(two_grids, mirrored)
