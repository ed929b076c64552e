// The report shows each nest's loops before and after, and marks its blocks in the graph.
// RUN: clang -O3 -g -Xclang -disable-llvm-passes -S -emit-llvm -fno-discard-value-names %s -o in.ll
// RUN: lapidary opt in.ll -O3 -o plain.ll && lapidary opt in.ll -O3 -o %t --report page && diff plain.ll %t
// RUN: %S/inputs/browse.sh page/index.html '#loops' 'click .remark a' 'all svg .marked text' 'all svg g:not(.marked) text' | FileCheck %s --implicit-check-not=BROKEN

void report(void);

void blur(int n, float a[n][n], float b[n][n]) {
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++)
      a[i][j] = b[i][j] + b[i - 1][j];
  report();
}

// CHECK-LABEL: == #loops
// CHECK: blur {{.*}}report-scops.c:9:3
// CHECK: interchanged{{.*}} blocks in the graph
// CHECK-NEXT: old loops
// CHECK-NEXT: for (j = 1;
// CHECK-NEXT: for (i = 1;
// CHECK-NEXT: a[i][j] = b[i][j] + b[i - 1][j];
// CHECK: new loops
// CHECK: for (i
// CHECK: for (j

// CHECK-LABEL: == all svg .marked text
// CHECK-NOT: entry
// CHECK: for.body
// CHECK-NOT: entry
// CHECK-LABEL: == all svg g:not(.marked) text
// CHECK-NEXT: entry
