// Where the memory for copies cannot be had, the old loops run.
// RUN: lapidary cc -O3 %s -Wl,--wrap=malloc -o optimized && ./optimized | FileCheck %s
// CHECK: refused 1, right
#include <stdio.h>

enum { N = 100 };
static double A[N][N], B[N][N], C[N][N];
static volatile int refused;

void *__wrap_malloc(size_t size) {
    refused += size > 0;
    return NULL;
}

__attribute__((noinline)) void product(int n, double A[n][n], double B[n][n], double C[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
}

int main(void) {
    for (int i = 0; i < N * N; i++) A[i / N][i % N] = i / N, B[i / N][i % N] = i % N;
    product(N, A, B, C);
    int is_right = 1;
    for (int i = 0; i < N * N; i++) is_right &= C[i / N][i % N] == N * (i / N) * (i % N);
    printf("refused %d, %s\n", refused, is_right ? "right" : "wrong");
}
