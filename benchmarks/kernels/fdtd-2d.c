/* Maxwell's equations on Yee's staggered grid, driven from the first row. */

#define SIZES(X) X(steps, 500) X(nx, 1000) X(ny, 1200)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double ex[nx][ny], double ey[nx][ny], double hz[nx][ny],
                   double source[steps]) {
    if (nx < 1) return;
    for (int t = 0; t < steps; t++) {
        for (int j = 0; j < ny; j++) ey[0][j] = source[t];
        for (int i = 1; i < nx; i++)
            for (int j = 0; j < ny; j++) ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
        for (int i = 0; i < nx; i++)
            for (int j = 1; j < ny; j++) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
        for (int i = 0; i < nx - 1; i++)
            for (int j = 0; j < ny - 1; j++)
                hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }
}

static void allocate(void) {
    output("ex", DOUBLES, nx * ny);
    output("ey", DOUBLES, nx * ny);
    output("hz", DOUBLES, nx * ny);
    input(DOUBLES, steps);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3]); }
