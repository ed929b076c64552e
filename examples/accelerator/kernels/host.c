// Calls each kernel at several sizes, and prints every bit of what it leaves.

#include <stdio.h>

#define LENGTH 64

void saxpy(int, float, const float *, float *), fill(float *);
void interleave(const float *, const float *, float *), swap_pairs(float *);
void complex_product(size_t, const float *, const float *, float *);
void gray(int, const float *, float *), reverse(int, const float *, float *);
void every_third(int, float *), clamp(size_t, float, const float *, float *);
void widen(const float *, double *), transpose(const float[6][8], float[8][6]);
void add_bias(int, int, const float *, float *), pool(const float *, float *), advance(float);
void stereo(int, const float *, float *), overwrite(const float *, float *), prefix_sum(int, float *);
float dot(int, const float *, const float *);
void smooth(int, const float *, float *), filter(const float *, const float *, float *);
void matrix_vector(int, int, const float *, const float *, float *);
void matrix_product(int, const float *, const float *, float *), relax(float[8][8]);
void fibonacci(int, float, float, float *), center(int, float, float *);

extern struct particle {
  float position, speed;
} particles[10];

static float a[LENGTH], b[LENGTH], y[LENGTH];
static double wide[LENGTH];

static float sample(void) {
  static unsigned state = 1;
  state = state * 1664525 + 1013904223;
  return (int)state / 7e8f;
}

static void prepare(void) {
  for (int i = 0; i < LENGTH; i++)
    a[i] = sample(), b[i] = sample(), y[i] = sample();
}

static void show(const char *call) {
  printf("%s:", call);
  for (int i = 0; i < LENGTH; i++)
    printf(" %.9g", y[i]);
  printf("\n");
}

#define RUN(...) (prepare(), __VA_ARGS__, show(#__VA_ARGS__))

int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 7, 8};
  for (int i = 0; i < 6; i++) {
    int n = sizes[i];
    RUN(saxpy(n, 1.7f, a, y));
    RUN(saxpy(n, 1.7f, y, y + 1));
    RUN(complex_product(n, a, b, y));
    RUN(stereo(n, a, y));
    RUN(gray(n, a, y));
    RUN(reverse(n, a, y));
    RUN(reverse(n, y, y));
    RUN(every_third(n, y));
    RUN(clamp(n, 1.5f, a, y));
    RUN(add_bias(n, 8 - n, a, y));
    RUN(y[0] = dot(n, a, b));
    RUN(prefix_sum(n, y));
    RUN(smooth(n, a, y));
    RUN(matrix_vector(n, 8 - n, a, b, y));
    RUN(matrix_product(n, a, b, y));
    RUN(fibonacci(n, 0.3f, 1.1f, y));
    RUN(center(n, 0.1f, y));
  }
  RUN(fill(y));
  RUN(interleave(a, b, y));
  RUN(interleave(y, y + 1, y));
  RUN(swap_pairs(y));
  RUN(transpose((void *)a, (void *)y));
  RUN(pool(a, y));
  RUN(overwrite(a, y));
  RUN(filter(a, b, y));
  RUN(relax((void *)y));

  widen(a, wide);
  for (int i = 0; i < 10; i++)
    particles[i] = (struct particle){sample(), sample()};
  advance(0.3f);
  for (int i = 0; i < 21; i++)
    printf("%.17g %.9g\n", wide[i], particles[i % 10].position);
}
