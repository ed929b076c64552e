// Loops to vectorize, and loops to leave, each run at every small length and overlap.
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))

KERNEL void scale(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++) to[i] = from[i] * 4 + (int)i;
}
KERNEL void downward(int *to, const int *from, long n) {
  for (long i = n - 1; i >= 0; i--) to[i] = from[i] + 1;
}
KERNEL void mirrored(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++) to[n - 1 - i] = from[i] ^ 5;
}
KERNEL void strided(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++) to[i] = from[2 * i] + from[0];
}
KERNEL void conditional(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++)
    if (from[i] & 1) to[i] = from[i] > 40 ? to[i] - 1 : 7;
}
KERNEL void four_behind(int *to, const int *from, long n) {
  for (long i = 4; i < n; i++) to[i] = to[i - 4] + 3;
}
KERNEL void one_behind(int *to, const int *from, long n) {
  for (long i = 1; i < n; i++) to[i] = to[i - 1] ^ from[i];
}
KERNEL void reductions(int *to, const int *from, long n) {
  unsigned sum = 3, odd = 0;
  int most = -5;
  for (long i = 0; i < n; i++) {
    sum -= from[i];
    if (from[i] & 1) odd += i;
    most = from[i] > most ? from[i] : most;
  }
  to[0] = sum, to[1] = odd, to[2] = most;
}
KERNEL void last_value(int *to, const int *from, long n) {
  int last = 0;
  for (long i = 0; i < n; i++) to[i] = last = from[i] - 9;
  to[-1] = last;
}
KERNEL void ordered_sum(int *to, const int *from, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++) sum += from[i] * 1.1f;
  memcpy(to, &sum, sizeof sum);
}
KERNEL void bytes(int *to, const int *from, long n) {
  unsigned char *out = (unsigned char *)to;
  for (const unsigned char *in = (const unsigned char *)from + 1, *end = in + n; in != end; in++)
    *out++ = *in + 1;
}

KERNEL void records(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++) {
    int x = from[3 * i], y = from[3 * i + 1], z = from[3 * i + 2];
    to[3 * i + 2] = (x + y) ^ z, to[3 * i] = (y - z) | 8, to[3 * i + 1] = (z + x) & ~y;
  }
}
KERNEL void previous(int *to, const int *from, long n) {
  int before = 5;
  for (long i = 0; i < n; i++) {
    int now = from[i];
    to[i] = now - before;
    before = now;
  }
}
KERNEL void either_side(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++)
    if (from[i] > 50) to[i] = from[i] - 50;
    else to[i] = from[i] + 1;
}
KERNEL void running(int *to, const int *from, long n) {
  for (long i = 1; i < n; i++) to[i] = (to[i - 1] + i) & 255;
}

int main(void) {
  void (*kernels[])(int *, const int *, long) = {
      scale,      downward,   mirrored,   strided,     conditional, four_behind,
      one_behind, reductions, last_value, ordered_sum, bytes,       records,
      previous,   either_side, running};
  for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    unsigned hash = 0;
    for (int n = 0; n < 80; n++)
      for (int gap = -90; gap < 170; gap += gap > -36 && gap < 36 ? 1 : 9) {
        int data[512];
        for (int i = 0; i < 512; i++) data[i] = i * 37 % 101;
        kernels[k](data + 100 + gap, data + 100, n);
        for (int i = 0; i < 512; i++) hash = hash * 31 + data[i];
      }
    printf("%u %u\n", k, hash);
  }
}
