/* A layer of a convolutional network: 3 by 3 windows over all channels, a bias and a rectifier. */

#define SIZES(X) X(filters, 96) X(channels, 64) X(h, 112) X(w, 112)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS float out[filters][h][w], float in[channels][h + 2][w + 2],
                   float weight[filters][channels][3][3], float bias[filters]) {
    for (int f = 0; f < filters; f++)
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++) {
                float sum = -9 * channels * bias[f];
                for (int c = 0; c < channels; c++)
                    for (int i = 0; i < 3; i++)
                        for (int j = 0; j < 3; j++)
                            sum += in[c][y + i][x + j] * weight[f][c][i][j];
                out[f][y][x] = sum > 0 ? sum : 0;
            }
}

static void allocate(void) {
    output("out", FLOATS, filters * h * w);
    input(FLOATS, channels * (h + 2) * (w + 2));
    input(FLOATS, filters * channels * 3 * 3);
    input(FLOATS, filters);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3]); }
