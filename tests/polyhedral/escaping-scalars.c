// A scalar that is used after the region gets its last value, also from vectors and threads.
// RUN: %S/inputs/compare.sh %s -polly-parallel -polly-vectorizer=stripmine -polly-enable-mse --remarks=schedule | FileCheck %s
#include "inputs/kernel.h"

#define END_REGION __asm__ volatile("" ::: "memory")

// CHECK: 'last': a loop is shared among threads
KERNEL(last) {
    double ratio = 3;
    EACH(i) EACH(j) {
        ratio = A[i][j] / B[j][i];
        C[i][j] = ratio * ratio;
    }
    END_REGION;
    **A = ratio;
}

// CHECK: 'once': a loop is shared among threads
KERNEL(once) {
    double picked = 3;
    EACH(i) EACH(j) {
        if (i == 1 && j == 5) picked = A[i][j];
        C[i][j] = B[j][i];
    }
    END_REGION;
    **A = picked;
}

KERNELS(last, once)
