/* Nests that load one place again and again. It may change even if its value drops out of a
   subscript, a condition or a sum, and even if no store changes it. */

#include <errno.h>
#include <math.h>
#include <stdio.h>

#define NEST __attribute__((noinline))

static long memory[64], other[64];

NEST void in_sum(long n, long *p, long *a, long *restrict b) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            long old = *p;
            a[i * n + j] = i + j + 1;
            b[i * n + j] = *p - old;
        }
}

NEST void in_condition(long n, long *p, long *a, long *restrict b) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            long old = *p;
            a[i * n + j] = i + j + 1;
            if (*p != old) b[i * n + j] = 7;
        }
}

NEST void in_subscript(long n, long *p, long *a, long *restrict b) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            long old = *p;
            a[i * n + j] = i + j + 1;
            b[i * n + j + *p - old] += j + 1;
        }
}

NEST void in_pointers(long n, long **p, long **a, long *restrict b) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            long *old = *p;
            a[i * n + j] = memory;
            if (*p != old) b[i * n + j] = 7;
        }
}

NEST void in_errno(long n, double *restrict a, long *restrict b) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            a[i * n + j] = sqrt(a[i * n + j]);
            if (errno == EDOM) b[i * n + j] = 7;
        }
}

static void show(void) {
    for (int i = 0; i < 64; i++) printf("%ld ", other[i]), memory[i] = other[i] = 0;
    puts("");
}

int main(void) {
    static long *pointers[64];
    for (int at = 5; at < 64; at += 50) {
        in_sum(4, memory + at, memory, other), show();
        in_condition(4, memory + at, memory, other), show();
        in_subscript(4, memory + at, memory, other), show();
        in_pointers(4, pointers + at, pointers, other), show();
    }
    static double roots[16] = {[6] = -1};
    errno = 0;
    in_errno(4, roots, other), show();
}
