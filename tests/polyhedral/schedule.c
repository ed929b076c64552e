// RUN: %S/inputs/compare.sh %s -polly-optimizer=isl --remarks=schedule,codegen | FileCheck %s
// RUN: %S/inputs/compare.sh %s -polly-tile-sizes=8,4 -polly-vectorizer=stripmine -polly-parallel --remarks=schedule,codegen | FileCheck %s --check-prefix=MARKS
// RUN: %S/inputs/compare.sh %s -polly-optimizer=none -polly-parallel --remarks=codegen | FileCheck %s --check-prefix=UNTILED
// RUN: %S/inputs/compare.sh %s -polly-position=early -polly-optimizer=isl --remarks=schedule,codegen | FileCheck %s
#include "inputs/kernel.h"

// CHECK: 'product': 3 loops are tiled by 32 x 32 x 32
// CHECK: 'product': new loops
// MARKS: 'product': 3 loops are tiled by 8 x 4 x 32
// MARKS: for (c0 = {{.*}} on threads
// MARKS: in vectors
// MARKS-NEXT: C[
// UNTILED: 'product': new loops
// UNTILED: for (c0 = 0; c0 < n; c0++) // on threads
KERNEL(product) {
    EACH(i) EACH(j) EACH(k) C[i][j] += A[i][k] * B[k][j];
}

// It can be tiled only once it is skewed.
// CHECK: 'sweep': 2 loops are tiled by 32 x 32
// CHECK: 'sweep': new loops
// MARKS: 'sweep': new loops
// MARKS-NOT: //
// UNTILED: 'sweep': new loops
// UNTILED-NOT: //
KERNEL(sweep) {
    for (long i = 1; i < n; i++)
        for (long j = 1; j < n - 1; j++) A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 2;
}

// The steps of the sum may be any distance apart.
// CHECK: 'integer_product': 3 loops are tiled by 32 x 32 x 32
// MARKS: 'integer_product': rescheduled
// UNTILED: 'integer_product': new loops
KERNEL(integer_product) {
    long(*a)[n] = (void *)A, (*b)[n] = (void *)B, (*c)[n] = (void *)C;
    EACH(i) EACH(j) EACH(k) c[i][j] += (a[i][k] >> 40) * (b[k][j] >> 40);
}

KERNELS(product, sweep, integer_product)
