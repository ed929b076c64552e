// A table of rows is not looked at where the source does not look at it.
// RUN: lapidary cc -O3 -march=skylake-avx512 -S %s -Xlapidary --remarks=codegen -o /dev/null 2>&1 | FileCheck %s
// RUN: lapidary cc -O3 -march=native %s -o program && ./program

#define EACH(counter) for (long counter = 0; counter < n; counter++)

// CHECK: 'maybe': new loops: interchanged{{$}}
__attribute__((noinline)) void maybe(long n, double **rows, double out[restrict n][n]) {
    EACH(j) EACH(i) if (out[i][j] > 0) out[i][j] = rows[i][j] * 2;
}

// CHECK: 'surely': new loops: interchanged; in vectors
void surely(long n, double **rows, double out[restrict n][n]) {
    EACH(j) EACH(i) if (rows[i][j] > 0) out[i][j] = rows[i][j + 1] * 2;
}

int main(void) {
    static double zeros[99][99];
    double **volatile none = 0;
    maybe(99, none, zeros);
}
