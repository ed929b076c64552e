// RUN: lapidary explain %s -DSTEP=1 | FileCheck %s
// RUN: lapidary explain %s -D STEP=1 --json | FileCheck %s --check-prefix=JSON
// RUN: clang -O3 -g -DSTEP=1 -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll && lapidary explain %t.ll | FileCheck %s
// RUN: clang -DSTEP=1 -S -emit-llvm %s -o - | lapidary explain - | FileCheck %s --check-prefix=OPTNONE
// RUN: { lapidary explain %s 2>&1; test $? = 1; } | grep "undeclared identifier 'STEP'"
// RUN: { lapidary explain %t.ll -DSTEP=1 2>&1; test $? = 2; } | grep 'is not C or C++'
// OPTNONE: its function is marked optnone

void report(double);

// CHECK: nests.c:[[@LINE+15]]:5: nest of depth 2 in 'columns': optimized
// CHECK: new loops: interchanged
// CHECK: for (j = 0; j < n; j++)
// CHECK-NEXT: for (i = 0; i < n; i++)
// CHECK-NEXT: a[j][i] = a[j][i] + 1.0;
// JSON: "nests": [
// JSON: "depth": 2,
// JSON-NEXT: "file": "{{.*}}nests.c",
// JSON-NEXT: "function": "columns",
// JSON-NEXT: "line": [[@LINE+6]],
// JSON-NEXT: "new_loops": "{{.*}}for (j = 0; j < n; j++)\n
// JSON-NEXT: "outcome": "optimized",
// JSON: "remarks": [
// JSON: "pass": "codegen",
void columns(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j][i] += STEP;
}

// CHECK: nests.c:[[@LINE+8]]:5: nest of depth 2 in 'noisy': not reordered
// CHECK: nests.c:[[@LINE+8]]:37: not modelled: the call of 'report' {{.*}}; move it out of the loops
// JSON: "function": "noisy",
// JSON: "new_loops": null,
// JSON-NEXT: "outcome": "not reordered",
// JSON: "line": [[@LINE+4]],
// JSON-NEXT: "message": "not modelled: the call of 'report'
void noisy(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) report(a[j][i]);
}

// CHECK: nests.c:[[@LINE+3]]:5: loop in 'single': not reordered
// CHECK: vectorized
void single(int n, float *a) {
    for (int i = 0; i < n; i++) a[i] += 1;
}

// CHECK: nests.c:[[@LINE+3]]:5: loop in 'three': removed
// CHECK: unrolled fully
void three(float *a) {
    for (int i = 0; i < 3; i++) a[i] += 1;
}
