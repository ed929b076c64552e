// Functions have the names of the source, and a nest is followed to where it is inlined.
// RUN: lapidary explain %s -std=c++20 | FileCheck %s --implicit-check-not=/include/
// RUN: lapidary explain %s --json | FileCheck %s --check-prefix=JSON
#include <vector>

// CHECK: templates.cpp:[[@LINE+8]]:5: nest of depth 2 in 'scale<float>': optimized
// CHECK-NEXT: | for (int i = 0; i < n; i++)
// CHECK: new loops: interchanged{{.*}} (as inlined into 'both')
// CHECK: templates.cpp:[[@LINE+5]]:5: nest of depth 2 in 'scale<double>': optimized
// JSON: "function": "scale<float>",
// JSON: "symbol": "_Z{{.*}}scale
template <class T>
static void scale(T *a, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j * n + i] *= 2;
}

std::vector<int> both(float *a, double *b, int n) {
    scale(a, n);
    std::vector<int> ones(n, 1);
    scale(b, n);
    return ones;
}
