// RUN: clang -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm -fno-discard-value-names %s -o in.ll
// RUN: lapidary-test opt in.ll -O2 --insert=before-vectorizer:test-mark -o plain.ll
// RUN: lapidary-test opt in.ll -O2 --insert=before-vectorizer:test-mark -o %t --report pages/one 2> printed
// RUN: diff plain.ll %t && test ! -s printed && test "$(ls pages/one)" = index.html
// RUN: %S/inputs/browse.sh pages/one/index.html '#overview' '#remarks' 'type vectorized' '#loops' 'click .remark a' 'all svg .marked text' 'click svg .marked' '#functions' 'type TWI' 'click td a' 'press j' '#function/1/999/text' '#function/0/999/text' 'all .steps span:first-child' '#function/nonsense' | FileCheck %s --implicit-check-not=BROKEN

// A build gets a page for each unit, and a list of them.
// RUN: mkdir a b && cp %s 'a/x<y.c' && cp %s 'b/x<y.c' && for unit in a b; do lapidary cc -O2 -c $unit/*.c -o %t -Xlapidary --report=build; done
// RUN: set -- $(grep -o 'x_y.c-[0-9a-f]*.report.html' build/index.html) && test $# = 2 && test -s build/$1 -a -s build/$2

static float twice(float x) { return x + x; }

void scale(float *restrict a, int n) {
  for (int i = 0; i < n; i++) // the loop
    a[i] = twice(a[i]);
}

// Remarks are more than four lines above here, so the page shows none of what follows.
//
//
//
// CHECK-LABEL: == #overview
// CHECK: From 2 functions and {{[0-9]+}} ops to 1 function and
// CHECK: Time by pass
// CHECK: instcombine {{[0-9]+ [0-9.]+ [0-9.]+%}}
// CHECK: Statistics
// CHECK: inliner {{.*}} 1

// CHECK-LABEL: == #remarks
// CHECK: report.c
// CHECK: 14
// CHECK-NEXT: i++) // the loop
// CHECK: a[i] = twice(a[i]);
// CHECK-NEXT: inliner{{.*}}twice
// CHECK-LABEL: == type vectorized
// CHECK-NOT: inlined
// CHECK: loop-vectorize{{.*}}vectorized

// CHECK-LABEL: == #loops
// CHECK: test-mark these blocks repeat 1 block in the graph
// CHECK: before
// CHECK-NEXT: for (i)
// CHECK-NEXT: after
// CHECK-NEXT: <img src=x onerror="pwned=1">
// CHECK-LABEL: == all svg .marked text
// CHECK-NEXT: {{^for.body$}}
// CHECK-LABEL: == click svg .marked
// CHECK: for.body:
// CHECK: fadd

// CHECK-LABEL: == type TWI
// CHECK-NOT: scale
// CHECK: twice {{.*}} removed
// CHECK-LABEL: == click td a
// CHECK: twice at the start
// CHECK: alloca
// CHECK-LABEL: == press j
// CHECK: twice after sroa
// CHECK: - %x.addr = alloca float, align 4{{$}}
// CHECK: + %add = fadd float %x, %x{{$}}
// CHECK-LABEL: == #function/1/999/text
// CHECK: twice after globaldce
// CHECK-LABEL: == #function/0/999/text
// CHECK: define {{.*}} @scale(
// CHECK-NOT: @twice
// CHECK: fadd <{{[0-9]+}} x float>
// CHECK-LABEL: == all .steps
// CHECK-NEXT: input|sroa|{{.*}}|inliner|{{.*}}|loop-rotate|{{.*}}|loop-vectorize|
// CHECK-LABEL: == #function/nonsense
// CHECK: Ops before
