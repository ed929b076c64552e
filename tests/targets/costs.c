// The standard passes ask the target for costs and for the shape of its vectors.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o in.ll
// RUN: lapidary-test opt in.ll -O2 --target usual --allow-illegal-ops | FileCheck %s
// RUN: lapidary-test opt in.ll -O2 | FileCheck %s --check-prefix=GENERIC --implicit-check-not='call {{.*}}@dear'

int dear(int a, int b) { return a ^ b; }
int cheap(int a, int b) { return a & b; }

// CHECK-LABEL: @caller(
// CHECK: call {{.*}}@dear
// CHECK-NOT: call {{.*}}@cheap
int caller(int a, int b) { return dear(a, b) + cheap(a, 7); }

// CHECK-LABEL: @scale(
// CHECK: fmul <{{32|64}} x float>
// GENERIC: fmul <{{4|8|16}} x float>
void scale(float *a) {
  for (int i = 0; i < 1024; i++)
    a[i] *= 3;
}
