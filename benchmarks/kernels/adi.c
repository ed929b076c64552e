/* The heat equation on a square by alternating implicit directions (Peaceman and Rachford). Each
   half step solves a tridiagonal system for every line, with the boundary held at 1. */

#define SIZES(X) X(steps, 500) X(n, 1000)
#include "kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double u[n][n], double v[n][n], double p[n][n], double q[n][n]) {
    double h = 1.0 / n, dt = 1.0 / steps;
    double rx = 2 * dt / (h * h), ry = dt / (h * h);
    double side_x = -rx / 2, middle_x = 1 + rx, side_y = -ry / 2, middle_y = 1 + ry;
    for (int t = 1; t <= steps; t++) {
        for (int i = 1; i < n - 1; i++) {
            v[0][i] = 1;
            p[i][0] = 0;
            q[i][0] = v[0][i];
            for (int j = 1; j < n - 1; j++) {
                p[i][j] = -side_x / (side_x * p[i][j - 1] + middle_x);
                q[i][j] = (-side_y * u[j][i - 1] + (1 + 2 * side_y) * u[j][i] -
                           side_y * u[j][i + 1] - side_x * q[i][j - 1]) /
                          (side_x * p[i][j - 1] + middle_x);
            }
            v[n - 1][i] = 1;
            for (int j = n - 2; j >= 1; j--) v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
        }
        for (int i = 1; i < n - 1; i++) {
            u[i][0] = 1;
            p[i][0] = 0;
            q[i][0] = u[i][0];
            for (int j = 1; j < n - 1; j++) {
                p[i][j] = -side_y / (side_y * p[i][j - 1] + middle_y);
                q[i][j] = (-side_x * v[i - 1][j] + (1 + 2 * side_x) * v[i][j] -
                           side_x * v[i + 1][j] - side_y * q[i][j - 1]) /
                          (side_y * p[i][j - 1] + middle_y);
            }
            u[i][n - 1] = 1;
            for (int j = n - 2; j >= 1; j--) u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
        }
    }
}

static void allocate(void) {
    output("u", DOUBLES, n * n);
    output("v", DOUBLES, n * n);
    output("p", DOUBLES, n * n);
    output("q", DOUBLES, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1], a[2], a[3]); }
