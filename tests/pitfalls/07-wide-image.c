/* A small window over a flat image with a large constant stride, between bounds that are all
   parameters: slow work for a scheduler. */

#define SIZES(X) X(h, 40) X(w, 200)
#include "../../benchmarks/kernels/kernel.h"

enum { STRIDE = 10007 };

KERNEL void kernel(SIZE_PARAMETERS int top, int left, int bottom, int right, float *out,
                   const float *in, const float *weight) {
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            for (int i = -2; i <= 2; i++)
                for (int j = -2; j <= 2; j++)
                    out[y * STRIDE + x] +=
                        in[(y + i) * STRIDE + x + j] * weight[(i + 2) * 5 + j + 2];
}

static void allocate(void) {
    output("out", FLOATS, h * STRIDE + w);
    input(FLOATS, h * STRIDE + w);
    input(FLOATS, 25);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 2, 3, h - 2, w - 2, a[0], a[1], a[2]); }
