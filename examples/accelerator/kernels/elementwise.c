// Kernels in which each iteration works on elements of its own.

#include <stddef.h>

void saxpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + y[i];
}

void fill(float *y) {
  for (int i = 0; i < 48; i++)
    y[i] = 0;
}

// `instcombine` makes a shift of the product, and an `or` of the sum.
void interleave(const float *even, const float *odd, float *y) {
  for (unsigned i = 0; i < 24; i++) {
    y[2 * i] = even[i];
    y[2 * i + 1] = odd[i];
  }
}

void complex_product(size_t n, const float *restrict a, const float *restrict b,
                     float *restrict y) {
  for (size_t i = 0; i < n; i++) {
    y[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
    y[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
  }
}

void swap_pairs(float *y) {
  for (int i = 0; i < 48; i += 2) {
    float first = y[i];
    y[i] = y[i + 1];
    y[i + 1] = first;
  }
}

void gray(int pixels, const float *rgba, float *y) {
  for (int i = 0; i < pixels; i++)
    y[i] = 0.3f * rgba[4 * i] + 0.6f * rgba[4 * i + 1] + 0.1f * rgba[4 * i + 2];
}

void reverse(int n, const float *x, float *y) {
  for (int i = n - 1; i >= 0; i--)
    y[i] = -x[n - 1 - i];
}

void every_third(int n, float *y) {
  for (int i = 0; i < n; i += 3)
    y[i] = y[i] / 2 - 1;
}

void clamp(size_t n, float most, const float *x, float *y) {
  for (size_t i = 0; i < n; i++) {
    float positive = x[i] < 0 ? 0 : x[i];
    y[i] = positive > most ? most : positive;
  }
}

void widen(const float *x, double *y) {
  for (const float *end = x + 20; x != end; x++)
    *y++ = *x * 0.1;
}

void transpose(const float x[6][8], float y[8][6]) {
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 8; j++)
      y[j][i] = x[i][j];
}

void add_bias(int rows, int columns, const float *bias, float *y) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      y[i * columns + j] += bias[j];
}

void pool(const float *x, float *y) {
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      y[i * 4 + j] = x[2 * i * 8 + 2 * j] + x[(2 * i + 1) * 8 + 2 * j + 1];
}

// `clang -O2` counts the outer loop with a flag.
void stereo(int frames, const float *gain, float *y) {
  for (int channel = 0; channel < 2; channel++)
    for (int i = 0; i < frames; i++)
      y[2 * i + channel] *= gain[channel];
}

struct particle {
  float position, speed;
} particles[10];

static float stepped(float value, float rate, float time) { return value + rate * time; }

void advance(float time) {
  for (int i = 0; i < 10; i++)
    particles[i].position = stepped(particles[i].position, particles[i].speed, time);
}

// The first store is dead, and the last address is spelled in another way.
void overwrite(const float *restrict x, float *restrict y) {
  for (int i = 0; i < 16; i++) {
    y[2 * i + 1] = x[i] * 7;
    y[2 * i] = x[i + 1];
    y[2 * (i + 1) - 1] = x[i + 2];
  }
}
