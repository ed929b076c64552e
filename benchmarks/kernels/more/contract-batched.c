/* A batch of single-precision products Q K', as in attention. */

#define SIZES(X) X(heads, 24) X(n, 512) X(depth, 64)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS float S[heads][n][n], float Q[heads][n][depth],
                   float K[heads][n][depth]) {
    for (int h = 0; h < heads; h++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                float dot = 0;
                for (int d = 0; d < depth; d++) dot += Q[h][i][d] * K[h][j][d];
                S[h][i][j] = 0.125f * dot;
            }
}

static void allocate(void) {
    output("S", FLOATS, heads * n * n);
    input(FLOATS, heads * n * depth);
    input(FLOATS, heads * n * depth);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
