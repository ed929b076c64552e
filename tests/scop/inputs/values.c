/* Nests with scalars, conditions on data, and values that are used after them. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#define NEST __attribute__((noinline))
#define N 12

static int A[N][N], B[N][N];

NEST int swapped(int n) {
    int x = 1, y = 2, z = 3;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            int old = x;
            A[j][i] += x, x = y, y = z, z = old;
        }
    return x * 100 + y * 10 + z;
}

NEST int last_counters(int n) {
    int i, j = -1;
    for (i = 0; i < n; i++)
        for (j = i; j < n; j += 3) A[j][i] += i;
    return i * 100 + j;
}

NEST int overwritten_condition(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (A[j][i] > 5) A[j][i] = 0, B[i][j] += 1;
            else B[j][i] = 100 / (A[j][i] + 1);
    return 0;
}

NEST int guarded_loop(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        int sum = 7;
        if (B[i][0] % 2) {
            for (int j = 0; j < n; j++) sum += A[j][i], B[i][j] = sum;
        }
        total += sum;
    }
    return total;
}

NEST int guarded_division(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) A[j][i] = j > 1 && B[i][j] ? A[j][i] / B[i][j] : -1;
    return 0;
}

NEST int early_ends(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            if (j == i) continue;
            if (i + j > 13) break;
            A[j][i] += B[i][j];
        }
    return 0;
}

NEST int stepped_pointers(int n) {
    int *row = A[0];
    for (int i = 0; i < n; i++, row += N)
        for (int *p = row, *q = &B[0][i]; p != row + n; p++, q += N) *p += *q;
    return row - A[0];
}

NEST int bulk(int n) {
    for (int i = 0; i < n; i++) {
        memcpy(B[i], A[i], n * sizeof(int));
        memset(A[i], 0, i * sizeof(int));
        for (int j = 0; j < n; j++) A[i][j] += B[i][n - 1 - j];
    }
    return 0;
}

NEST int local_array(int n) {
    for (int i = 0; i < n; i++) {
        int row[N];
        for (int j = 0; j < n; j++) row[j] = A[j][i] + j;
        for (int j = 0; j < n; j++) A[j][i] = row[n - 1 - j];
    }
    return 0;
}

static struct { float weight; int count; } cells[N][N];

NEST int fields(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            cells[j][i].weight += sqrtf(A[i][j] * A[i][j]);
            A[i][j] = cells[i][j].count += cells[j][i].weight;
        }
    return 0;
}

NEST int tested_at_the_end(int n) {
    for (int i = 0; i < n; i++) {
        int j = 0;
        do A[j][i] += j + 1;
        while (++j < i);
    }
    return 0;
}

NEST int either_nest(int n) {
    if (n % 2)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) A[j][i] += i;
    else
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) B[j][i] -= j;
    return 0;
}

NEST int running_index(int n) {
    int k = 0, *a = A[0];
    for (int i = 0; i < n; i++)
        for (int j = 2; j < n; j++) a[k++] += B[j][i];
    return k;
}

NEST int running_pointer(int n) {
    int *a = A[0];
    for (int i = 0; i < n / 2; i++) {
        for (int j = 0; j < n / 3; j++)
            for (int k = 1; k <= n / 4; k++) *a++ += B[j + k][i];
        *a++ = i;
    }
    return a - A[0];
}

NEST int blocked(int n) {
    for (int top = 0; top < n; top += 5)
        for (int left = 0; left < n; left += 4)
            for (int i = top; i < (top + 5 < n ? top + 5 : n); i++)
                for (int j = left; j < n && j < left + 4; j++) A[i][j] += B[j][i];
    return 0;
}

NEST int edges(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) A[j][i] = B[j > 0 ? j - 1 : 0][i] + B[j][i + 1 < n ? i + 1 : 0];
    return 0;
}

int main(void) {
    int (*volatile nests[])(int) = {
        swapped, last_counters, overwritten_condition, guarded_loop, guarded_division, early_ends,
        stepped_pointers, bulk, local_array, fields, tested_at_the_end, either_nest,
        running_index, running_pointer, blocked, edges,
    };
    for (unsigned nest = 0; nest < sizeof nests / sizeof *nests; nest++)
        for (int n = 0; n <= N; n++) {
            for (int i = 0; i < N * N; i++) A[i / N][i % N] = i * 7 % 11, B[i / N][i % N] = i * 5 % 7;
            unsigned hash = nests[nest](n);
            for (int i = 0; i < N * N; i++) hash = hash * 31 + A[i / N][i % N] * 7 + B[i / N][i % N];
            printf("%u %d %u\n", nest, n, hash);
        }
}
