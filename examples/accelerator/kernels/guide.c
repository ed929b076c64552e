void spread(int n, float gain, const float *restrict x, float *restrict y) {
  for (int i = 0; i < n; i++) {
    y[2 * i + 1] = x[i + 1];
    y[2 * i] = gain * x[i];
    y[2 * (i + 1) - 1] = -x[i];
  }
}

int printf(const char *, ...);

int main(void) {
  float x[] = {1, 2, 3}, y[4];
  spread(2, 0.5f, x, y);
  printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
}
