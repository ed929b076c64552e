; A wrong pass in -O2 is named, with the function that it harms and not those that it only changes.
; RUN: clang -shared -fPIC -I %S/../../crates/lapidary-plugin/include %S/inputs/wrong.c -o wrong.so
; RUN: lapidary bisect %s -O2 --load-plugin ./wrong.so --test lli > %t && FileCheck %s < %t
; CHECK: The test first fails after pass 'wrong-shift' on function 'harmed' in {{.*}}bisect.ll.
; CHECK: @@ @harmed
; CHECK: -  %half = lshr i32 %x, 1
; CHECK: +  %{{.*}} = ashr i32 %x, 1
; CHECK-NOT: @@

; The limits that it names lie on either side of the fault.
; RUN: set -- $(grep -o -e '--bisect-limit=[0-9]*' %t); opt() { lapidary opt %s -O2 --load-plugin ./wrong.so $1; }; opt $1 | lli && ! opt $2 | lli

; A test that hangs has failed, and one that cannot tell widens the answer.
; RUN: lapidary bisect %s -O2 --load-plugin ./wrong.so --timeout 2 --test 'if grep -q ashr $1; then sleep 100; fi' 2>&1 | FileCheck %s --check-prefix=HANG
; HANG: fails (out of time)
; HANG: after pass 'wrong-shift' on function 'spared'
; RUN: lapidary bisect %s --passes=wrong-shift --load-plugin ./wrong.so --test 'case $(grep -c ashr $1) in 0) ;; 1) exit 125;; *) exit 1;; esac' | FileCheck %s --check-prefix=UNSURE
; UNSURE: on function 'harmed'
; UNSURE-NEXT: It cannot tell from execution 2 in

; What the inliner does to one function is an execution of its own.
; RUN: lapidary bisect %s -O2 --test 'grep -q "call.*@small" $1' | FileCheck %s --check-prefix=INLINER
; INLINER: after pass 'inliner' on function 'main'

; RUN: for test in false true absent-command; do lapidary bisect %s -O2 --test $test; echo "status $?"; done 2>&1 | FileCheck %s --check-prefix=REFUSED
; REFUSED: the test fails even with every optimization left out
; REFUSED-NEXT: {{^}}status 1
; REFUSED: the test does not fail with all optimizations
; REFUSED-NEXT: {{^}}status 1
; REFUSED: the test cannot be run
; REFUSED: status 1

; RUN: (lapidary bisect %s --test true; lapidary bisect -O2 --test true; lapidary bisect %s -O2 --stats --test true; echo "status $?") 2>&1 | FileCheck %s --check-prefix=USAGE
; USAGE: name the passes
; USAGE: name the file
; USAGE: --stats is a flag of `lapidary opt`
; USAGE-NEXT: status 2

@negative = global i32 -2

define i32 @spared(i32 %x) noinline {
  %quarter = lshr i32 %x, 2
  ret i32 %quarter
}

define i32 @harmed(i32 %x) noinline {
  %half = lshr i32 %x, 1
  ret i32 %half
}

define i32 @unused(i32 %x) {
  %eighth = lshr i32 %x, 3
  ret i32 %eighth
}

define internal i32 @small() {
  %x = load volatile i32, ptr @negative
  ret i32 %x
}

define i32 @main() {
  %x = call i32 @small()
  %half = call i32 @harmed(i32 %x)
  %quarter = call i32 @spared(i32 %half)
  %is_wrong = icmp ne i32 %quarter, 536870911
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}

; A pass that establishes a property runs under any limit, however deep it is nested.
; RUN: lapidary-test opt %s --bisect-limit=0 --passes='inliner(dce,test-sort)' --print-after --disable-output 2>&1 | FileCheck %s --check-prefix=NEEDED --implicit-check-not='After dce'
; NEEDED: After test-sort
