// RUN: lapidary cc -O3 -mavx2 -S -emit-llvm -o %t.ll %s && FileCheck %s < %t.ll
// RUN: llc %t.ll -o /dev/null

#define PRODUCT(name, element)                                      \
    void name(element (*A)[200], element (*B)[200], element (*C)[200]) { \
        for (int i = 0; i < 200; i++)                               \
            for (int j = 0; j < 200; j++)                           \
                for (int k = 0; k < 200; k++) C[i][j] += A[i][k] * B[k][j]; \
    }

// CHECK-LABEL: define {{.*}} @plain(
// CHECK: call void @llvm.prefetch.p0
PRODUCT(plain, double)

// CHECK-LABEL: define {{.*}} @narrow_pointers(
// CHECK-NOT: call void @llvm.prefetch
PRODUCT(narrow_pointers, __attribute__((address_space(270))) double)

// CHECK-LABEL: define {{.*}} @down_columns(
// CHECK: call void @llvm.prefetch.p0
void down_columns(double (*A)[200], double (*B)[200]) {
    for (int i = 0; i < 200; i++)
        for (int j = 1; j < 200; j++) A[i][j] = B[j][i] / (A[i][j - 1] + 2);
}

// A table has no pointers to the rows past its end.
// CHECK-LABEL: define {{.*}} @down_tables(
// CHECK-NOT: call void @llvm.prefetch
// CHECK: declare
void down_tables(double (*A)[200], double **B) {
    for (int i = 0; i < 200; i++)
        for (int j = 1; j < 200; j++) A[i][j] = B[j][i] / (A[i][j - 1] + 2);
}
