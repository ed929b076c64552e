void print(double);

void calls(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) print(a[j][i]);
}

void gathers(int n, double a[n][n], int *index) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[index[j]][i] += 1;
}

void sparse(int n, double *y, double *values, int *starts) {
    for (int i = 0; i < n; i++)
        for (int j = starts[i]; j < starts[i + 1]; j++) y[i] += values[j];
}

void searches(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n && a[j][i] > 0; j++) a[j][i] -= 1;
}

void multiplies(int n, double *a) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * j] += 1;
}

void doubles(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j *= 2) a[j][i] += 1;
}

void packs(int n, double a[n][n], double *packed) {
    for (int i = 0, k = 0; i < n; i++)
        for (int j = 0; j <= i; j++) packed[k++] = a[j][i];
}

void device(int n, volatile double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j][i] = 0;
}

int returns(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (a[j][i] < 0) return i;
    return -1;
}

void cubes(int n, double ***a) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) a[k][j][i] += 1;
}

void wraps(int n, double a[n][n], int m) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[(j + 1) % m][i] += 1;
}

void swaps(int steps, int n, double *a, double *b) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++) b[i] = a[i] + a[i - 1];
        double *old = a;
        a = b, b = old;
    }
}
