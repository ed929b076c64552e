// Kernels in which `clang -O2` keeps elements in registers from one iteration to the next.

float dot(int n, const float *x, const float *y) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

void prefix_sum(int n, float *y) {
  for (int i = 1; i < n; i++)
    y[i] += y[i - 1];
}

void smooth(int n, const float *restrict x, float *restrict y) {
  for (int i = 1; i < n - 1; i++)
    y[i] = (x[i - 1] + x[i] + x[i + 1]) / 3;
}

void filter(const float *restrict taps, const float *restrict x, float *restrict y) {
  for (int i = 0; i < 32; i++) {
    y[i] = 0;
    for (int k = 0; k < 4; k++)
      y[i] += taps[k] * x[i + k];
  }
}

void matrix_vector(int rows, int columns, const float *restrict a, const float *restrict x,
                   float *restrict y) {
  for (int i = 0; i < rows; i++) {
    y[i] = 0;
    for (int j = 0; j < columns; j++)
      y[i] += a[i * columns + j] * x[j];
  }
}

void matrix_product(int n, const float *restrict a, const float *restrict b, float *restrict y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        y[i * n + j] += a[i * n + k] * b[k * n + j];
}

void relax(float y[8][8]) {
  for (int i = 1; i < 7; i++)
    for (int j = 1; j < 7; j++)
      y[i][j] = (y[i - 1][j] + y[i][j - 1] + y[i][j + 1] + y[i + 1][j]) * 0.25f;
}

void fibonacci(int n, float older, float old, float *y) {
  for (int i = 0; i < n; i++) {
    float next = older + old;
    older = old;
    old = next;
    y[i] = older;
  }
}

void center(int n, float weight, float *y) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += y[i];
  for (int i = 0; i < n; i++)
    y[i] -= sum * weight;
}
