/* Runs generated kernels, and prints a hash of all memory after each run. */

#include <fenv.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POINTERS = 6 };
enum element { DOUBLES, FLOATS, INTEGERS };

/* The pointers are offsets into one block of `length` elements, so that they can overlap. */
struct run {
    int n, m, w, steps, length, offsets[POINTERS];
};

struct kernel {
    unsigned seed;
    enum element element;
    void (*call)(const struct run *, void **);
    const struct run *runs;
    size_t run_count;
};

extern const struct kernel *const kernels[];

#ifndef KERNELS_ONLY

/* Small values and a large diagonal in the first matrix keep most results finite. */
static void fill(void *block, enum element element, const struct run *run) {
    uint64_t state = 1;
    for (int i = 0; i < run->length; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        double real = (double)(int64_t)state * 0x1p-67;
        if (element == DOUBLES) ((double *)block)[i] = real;
        if (element == FLOATS) ((float *)block)[i] = (float)real;
        if (element == INTEGERS) ((int *)block)[i] = (int)(state >> 54);
    }
    for (int i = 0; i < run->n; i++) {
        int at = run->offsets[0] + i * run->w + i;
        if (element == DOUBLES) ((double *)block)[at] += 1;
        if (element == FLOATS) ((float *)block)[at] += 1;
    }
}

static void try_run(const struct kernel *kernel, size_t index) {
    const struct run *run = &kernel->runs[index];
    size_t size = kernel->element == DOUBLES ? 8 : 4, bytes = run->length * size;
    char *block = malloc(bytes);
    if (!block) abort();
    fill(block, kernel->element, run);
    void *pointers[POINTERS];
    for (int i = 0; i < POINTERS; i++) pointers[i] = block + run->offsets[i] * size;

    feclearexcept(FE_ALL_EXCEPT);
    kernel->call(run, pointers);
    int is_finite = !fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);

    uint64_t hash = 1;
    for (size_t at = 0; at < bytes; at += 4) {
        uint32_t word;
        memcpy(&word, block + at, 4);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    printf("%u %zu %016llx %s\n", kernel->seed, index, (unsigned long long)hash,
           is_finite ? "finite" : "void");
    fflush(stdout);
    free(block);
}

int main(void) {
    for (const struct kernel *const *kernel = kernels; *kernel; kernel++)
        for (size_t index = 0; index < (*kernel)->run_count; index++) try_run(*kernel, index);
}

#endif
