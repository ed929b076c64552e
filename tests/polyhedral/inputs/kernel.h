/* What driver.c calls. */

#define KERNEL(name) void name(long n, double A[restrict n][n], double B[restrict n][n], double C[restrict n][n])
#define KERNELS(...) void (*const kernels[])() = {__VA_ARGS__, 0};
#define EACH(counter) for (long counter = 0; counter < n; counter++)
