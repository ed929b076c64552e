// RUN: lapidary explain %s -mavx2 | FileCheck %s

#define SWEEP(to, from, n)                                                     \
    for (int i = 1; i < n - 1; i++)                                            \
        for (int j = 1; j < n - 1; j++)                                        \
            for (int k = 1; k < n - 1; k++)                                    \
                to[i][j][k] = from[i - 1][j][k] + from[i + 1][j][k] +          \
                              from[i][j - 1][k] + from[i][j + 1][k] +          \
                              from[i][j][k - 1] + from[i][j][k + 1];

#define CUBE(name, n)                                 \
    void name(double (*A)[n][n], double (*B)[n][n]) { \
        for (int t = 0; t < 100; t++) {               \
            SWEEP(B, A, n) SWEEP(A, B, n)             \
        }                                             \
    }

// No tile of these rows fits the second cache, but one sweep over it does.
// CHECK-LABEL: in 'in_memory': optimized
// CHECK: for (t_by16 = 0;
CUBE(in_memory, 120)

// All of it fits the last cache.
// CHECK-LABEL: in 'in_cache': optimized
// CHECK-NOT: t_by16
CUBE(in_cache, 60)
