// RUN: lapidary cc -O3 -mavx2 -S -emit-llvm -o %t.ll %s && FileCheck %s < %t.ll

// The old loops run only below a dozen rows, where unrolling would cost more than it saves.
// CHECK: "llvm.loop.polyhedral.fallback"
// CHECK-NEXT: "llvm.loop.unroll.runtime.disable"
void factor(int n, double A[n][n]) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++) A[i][j] -= A[i][k] * A[k][j];
            A[i][j] /= A[j][j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++) A[i][j] -= A[i][k] * A[k][j];
    }
}
