/* Calls each of a test's kernels on three matrices, at several sizes, and prints what they hold. */

#include <errno.h>
#include <stdio.h>
#include <string.h>

extern void (*const kernels[])(long n, void *a, void *b, void *c);

enum { LARGEST = 70 };
static double all[3 * LARGEST * LARGEST];

int main(void) {
    const long sizes[] = {0, 1, 2, 7, 33, LARGEST};
    for (int kernel = 0; kernels[kernel]; kernel++)
        for (int size = 0; size < 6; size++) {
            unsigned long hash = 0, bits;
            for (int i = 0; i < 3 * LARGEST * LARGEST; i++) all[i] = 0.1 + (i * 37 % 101) / 97.0;
            errno = 0;
            kernels[kernel](sizes[size], all, all + LARGEST * LARGEST, all + 2 * LARGEST * LARGEST);
            int error = errno;
            for (int i = 0; i < 3 * LARGEST * LARGEST; i++) {
                memcpy(&bits, &all[i], sizeof bits);
                hash = (hash ^ bits ^ bits >> 29) * 1099511628211;
            }
            printf("kernel %d, size %ld: %lx, errno %d\n", kernel, sizes[size], hash, error);
        }
}
