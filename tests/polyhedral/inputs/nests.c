/* The nests whose JScop files jscop.test edits. */

#include "kernel.h"

KERNEL(sweep) {
    for (long i = 1; i < n; i++)
        for (long j = 0; j < n - 1; j++) A[i][j] = A[i - 1][j + 1] + B[i][j];
}

KERNEL(twice) {
    EACH(i) {
        EACH(j) C[i][j] = A[i][j] * 2;
        EACH(j) B[j][i] = C[i][n - 1 - j] + 1;
    }
}

KERNEL(total) {
    int(*terms)[n] = (void *)A, *sums = (void *)C;
    EACH(i) EACH(j) sums[j] += terms[i][j] >> 12;
}

static inline void add(long n, double to[n][n], double from[n][n]) {
    EACH(i) EACH(j) to[j][i] += from[j][i];
}

// Two regions with the same labels.
KERNEL(copies) {
    add(n, A, B);
    __asm__ volatile("" ::: "memory");
    add(n / 2, C, A);
    __asm__ volatile("" ::: "memory");
}

KERNELS(sweep, twice, total, copies)
