// RUN: lapidary cc -O3 -c %s -Xlapidary --remarks=prune-unprofitable -Xlapidary --stats 2>&1 | FileCheck %s
// RUN: %S/inputs/compare.sh %s -polly-enable-prune-unprofitable=false -polly-optimizer=isl --remarks=codegen | FileCheck %s --check-prefix=ALL
#include "inputs/kernel.h"

// CHECK: 'total': left as it is: it writes arrays in too few loops
// ALL: 'total': new loops
KERNEL(total) {
    double sum = 0;
    EACH(i) EACH(j) sum += A[i][j];
    __asm__ volatile("" : "+m"(**C)::"memory");
    **C = sum;
}

// CHECK-NOT: 'transpose'
// CHECK: 1 prune-unprofitable {{.*}} Regions kept
KERNEL(transpose) {
    EACH(i) EACH(j) C[i][j] = A[j][i];
}

KERNELS(total, transpose)
