// isl's scheduler can take minutes over such a dependence, and its budget would not notice.
// RUN: lapidary cc -O3 -c %s -mllvm -polly-optimizer=isl -Xlapidary --remarks=schedule 2>&1 | FileCheck %s

// CHECK: 'uneven_rows': left as it is: while scheduling, a dependence has too large a stride for isl
unsigned uneven_rows(unsigned *restrict a, unsigned (*restrict b)[78]) {
    for (int i = 0; i < 78; i++)
        for (int j = 0; j < 78; j++)
            for (int k = 0; k < 78; k++) a[78 * i + j] += a[78 * i + k] * b[j][k];
    unsigned sum = 0;
    for (int i = 0; i < 78; i++)
        for (int j = 0; j < 39; j++) sum += a[78 * i + 4 * j];
    return sum;
}

// Small strides are no obstacle.
// CHECK: 'halves': rescheduled by isl
void halves(unsigned (*a)[78]) {
    for (int i = 0; i < 78; i++)
        for (int j = 0; j < 78; j++) a[j % 2][i] = a[j % 2][i] * 3 + j;
}
