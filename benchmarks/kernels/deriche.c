/* Deriche's recursive smoothing filter: forwards and backwards along rows, then columns. */

#define SIZES(X) X(w, 4096) X(h, 2160)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS float alpha, float in[w][h], float out[w][h], float causal[w][h],
                   float anticausal[w][h]) {
    float decay = expf(-alpha);
    float k = (1 - decay) * (1 - decay) / (1 + 2 * alpha * decay - decay * decay);
    float a1 = k, a2 = k * decay * (alpha - 1), a3 = k * decay * (alpha + 1);
    float a4 = -k * decay * decay, b1 = 2 * decay, b2 = -decay * decay;

    for (int i = 0; i < w; i++) {
        float x1 = 0, y1 = 0, y2 = 0;
        for (int j = 0; j < h; j++) {
            causal[i][j] = a1 * in[i][j] + a2 * x1 + b1 * y1 + b2 * y2;
            x1 = in[i][j];
            y2 = y1;
            y1 = causal[i][j];
        }
    }
    for (int i = 0; i < w; i++) {
        float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
        for (int j = h - 1; j >= 0; j--) {
            anticausal[i][j] = a3 * x1 + a4 * x2 + b1 * y1 + b2 * y2;
            x2 = x1;
            x1 = in[i][j];
            y2 = y1;
            y1 = anticausal[i][j];
        }
    }
    for (int i = 0; i < w; i++)
        for (int j = 0; j < h; j++) out[i][j] = causal[i][j] + anticausal[i][j];

    for (int j = 0; j < h; j++) {
        float x1 = 0, y1 = 0, y2 = 0;
        for (int i = 0; i < w; i++) {
            causal[i][j] = a1 * out[i][j] + a2 * x1 + b1 * y1 + b2 * y2;
            x1 = out[i][j];
            y2 = y1;
            y1 = causal[i][j];
        }
    }
    for (int j = 0; j < h; j++) {
        float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
        for (int i = w - 1; i >= 0; i--) {
            anticausal[i][j] = a3 * x1 + a4 * x2 + b1 * y1 + b2 * y2;
            x2 = x1;
            x1 = out[i][j];
            y2 = y1;
            y1 = anticausal[i][j];
        }
    }
    for (int i = 0; i < w; i++)
        for (int j = 0; j < h; j++) out[i][j] = causal[i][j] + anticausal[i][j];
}

static void allocate(void) {
    input(FLOATS, w * h);
    output("out", FLOATS, w * h);
    output("causal", FLOATS, w * h);
    output("anticausal", FLOATS, w * h);
}

void call(void **a) { kernel(SIZE_ARGUMENTS 0.25f, a[0], a[1], a[2], a[3]); }
