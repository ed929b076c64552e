// Each op that is left over gets an error: at its source line, or without -g at its line of IR.
// RUN: cp %s unit.c && clang -O1 -g -S -emit-llvm unit.c -o debug.ll && clang -O1 -S -emit-llvm unit.c -o plain.ll
// RUN: mkdir away && cd away && (lapidary-test opt ../debug.ll --target bare -o %t; echo "status $?") 2>&1 | FileCheck %s --strict-whitespace && test ! -e %t
// RUN: (lapidary-test cc -O1 -g -c unit.c -Xlapidary --target=bare; echo "status $?") 2>&1 | FileCheck %s --strict-whitespace
// RUN: (lapidary-test opt plain.ll --target own || true) 2>&1 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=fneg
// PLAIN: plain.ll:{{[0-9]+}}:3: error: {{.*}} `sdiv`, in 'divide'
// PLAIN-NEXT: = sdiv i32
// PLAIN: plain.ll:{{[0-9]+}}:3: error: {{.*}} a call of 'report'

// Where the source is gone, the place is still that in the source.
// RUN: rm unit.c && (lapidary-test opt debug.ll --target own || true) 2>&1 | FileCheck %s --check-prefix=GONE
// GONE: unit.c:{{[0-9]+}}:37: error: {{.*}} `sdiv`
// GONE-NEXT: = sdiv i32

// RUN: lapidary-test opt plain.ll --target own --allow-illegal-ops | grep sdiv

// RUN: for i in $(seq 205); do echo "define float @f$i(float %x) { %y = fneg float %x  ret float %y }"; done > many.ll
// RUN: (lapidary-test opt many.ll --target bare || true) 2>&1 | tail -1 | grep -x 'note: 5 more errors are not shown'

float report(float);

// CHECK: unit.c:[[#@LINE+3]]:37: error: pass 'check-legal' failed: the target 'bare' cannot run `sdiv`, in 'divide'
// CHECK-NEXT: {{^}}int divide(int a, int b) { return a / b; }
// CHECK-NEXT: {{^}}                                    ^
int divide(int a, int b) { return a / b; }

// CHECK-NEXT: unit.c:[[#@LINE+3]]:{{.*}} cannot run `fneg`, in 'negate'
// CHECK: unit.c:[[#@LINE+2]]:{{.*}} cannot run a call of 'report', in 'negate'
// CHECK: status 1
float negate(float x) { return report(-x); }
