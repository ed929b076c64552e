/* Nests whose models rest on something that a caller can break. `main` calls each with arguments
   that keep the assumption, and unless it is given an argument, with some that do not. */

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define NEST __attribute__((noinline))

static int memory[4096];
static jmp_buf escape;

NEST void overlap(int n, int *a, int *b) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) a[i * n + j] += b[j * n + i];
}

NEST void short_rows(int n, int stride, int *a) {
    for (int j = 1; j < n; j++)
        for (int i = 1; i < n; i++) a[i * stride + j] = (a[i * stride + j - 1] + 3 * a[(i - 1) * stride + j] + j) % 1000;
}

NEST void two_strides(int n, long first, long second, int *a) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) a[i * first + j * second] = a[i * first + j * second] / 2 + i - j;
}

struct matrix {
    int rows, columns, *data;
};

NEST void written_bound(struct matrix *m) {
    for (int j = 0; j < m->columns; j++)
        for (int i = 0; i < m->rows; i++) m->data[i * m->columns + j] = 2;
}

/* The source reads `inner` only if the outer loop runs. */
NEST void late_load(int n, const long *inner, int *a) {
    for (int j = 0; j < n; j++)
        for (long i = 0; i < *inner; i++) a[i * n + j] += j;
}

NEST void rows(int n, int **a, int **b) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) a[i][j] = a[i][j] / 2 + b[j][i];
}

NEST void wrapping(unsigned char first, unsigned char end, int a[256][8]) {
    for (int j = 0; j < 8; j++)
        for (unsigned char i = first; i != end; i++) a[i][j] += j;
}

NEST void wrapping_subscript(unsigned n, unsigned start, int *a) {
    for (unsigned j = 0; j < n; j++)
        for (unsigned i = 1; i < n; i++) a[start + i * n + j] += j;
}

NEST void checked(size_t n, size_t length, int *a) {
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++) {
            if (i * n + j >= length) longjmp(escape, 1);
            a[i * n + j] += j;
        }
}

NEST void divided_bound(int n, int m, int by, int *a) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m / by; i++) a[i * n + j] += j;
}

static void show(const char *name) {
    unsigned hash = 0;
    for (int i = 0; i < 4096; i++) hash = hash * 31 + memory[i], memory[i] = i % 17;
    printf("%s %u\n", name, hash);
}

#define TRY(call) call, show(#call)

int main(int count, char **arguments) {
    int *m = memory, *up[9], *down[9], *same[9], *mixed[9];
    for (int i = 0; i < 9; i++) {
        up[i] = m + 10 * i, down[i] = m + 2000 - 10 * i;
        same[i] = m + 1000 + 4 * i, mixed[i] = m + 3000 + 10 * (i * 4 % 9);
    }
    show("start");
    TRY(overlap(9, m, m + 81));
    TRY(short_rows(9, 9, m));
    TRY(two_strides(9, 1, 9, m));
    TRY(two_strides(9, -20, 2, m + 1000));
    TRY(written_bound(&(struct matrix){9, 7, m}));
    TRY(late_load(9, &(long){7}, m));
    TRY(rows(9, up, down));
    TRY(rows(9, down, same));
    TRY(rows(9, mixed, up));
    TRY(rows(9, down, (int *[9]){m, m, m, m + 3000, m, m, m, m, m}));
    TRY(wrapping(3, 100, (void *)m));
    TRY(wrapping_subscript(9, 5, m));
    TRY(checked(9, 81, m));
    TRY(divided_bound(9, 20, 3, m));
    if (count > 1) return 0;

    TRY(overlap(9, m, m + 80));
    TRY(overlap(9, m + 80, m));
    TRY(overlap(9, m, m));
    TRY(short_rows(9, 7, m));
    TRY(short_rows(9, 0, m));
    TRY(short_rows(9, -3, m + 100));
    TRY(two_strides(9, 1, 8, m));
    TRY(two_strides(9, 3, -3, m + 100));
    TRY(two_strides(9, 0, 5, m));
    struct matrix own = {2, 1, &own.rows};
    TRY(written_bound(&own));
    printf("%d %d\n", own.rows, own.columns);
    TRY(late_load(0, NULL, NULL));
    TRY(rows(9, up, up));
    TRY(rows(9, same, up));
    mixed[4] = mixed[7] + 8;
    TRY(rows(9, mixed, up));
    TRY(rows(9, down, (int *[9]){m, m, m, m + 3000, m + 1972, m, m, m, m}));
    TRY(rows(0, NULL, NULL));
    TRY(wrapping(250, 6, (void *)m));
    TRY(wrapping(120, 140, (void *)m));
    TRY(wrapping_subscript(9, -9u, m));
    if (!setjmp(escape)) checked(9, 80, m);
    show("checked");
    TRY(divided_bound(0, 20, 0, m));
}
