/* A convolution of an image with a square window. */

#define SIZES(X) X(h, 2000) X(w, 2000) X(r, 11)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS float out[h][w], float in[h + r][w + r], float weight[r][r]) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float sum = 0;
            for (int i = 0; i < r; i++)
                for (int j = 0; j < r; j++) sum += in[y + i][x + j] * weight[i][j];
            out[y][x] = sum;
        }
}

static void allocate(void) {
    output("out", FLOATS, h * w);
    input(FLOATS, (h + r) * (w + r));
    input(FLOATS, r * r);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2]); }
