define i32 @caller(i32 %a) {
  %result = call i32 @first(i32 %a)
  ret i32 %result
}

define i32 @first(i32 %a) {
  %sum = add i32 %a, %a
  ret i32 %sum
}

define i32 @second(i32 %a) {
  %sum = add i32 %a, 2
  ret i32 %sum
}

; A panic is reported once, for the first function, and the output file is left alone.
; RUN: mkdir "it's" && echo old > kept.ll
; RUN: (RUST_BACKTRACE=0 TMPDIR="$PWD/it's" lapidary-test opt - -j2 -p dce,test-panic -X 'test:a b' --stats -o kept.ll < %s 2>&1; echo "status $?") > %t
; RUN: FileCheck %s --check-prefix=PANIC --match-full-lines < %t && count 4 < %t && grep -x old kept.ll
; PANIC:      <stdin>: error: pass 'test-panic' on function 'first' failed: it panicked at {{.*}}test_passes.rs:{{.*}}: there is an add
; PANIC-NEXT: note: this is a bug, and not your input's; replay it with
; PANIC-NEXT: {{.*}} opt '{{.*}}lapidary-reproducer-{{.*}}.ll' '--passes=function(dce,test-panic)' --verify-each '-X=test:a b' --disable-output
; PANIC-NEXT: status 70

; The reproducer ends in the command, and that brings the fault back.
; RUN: (TMPDIR=$PWD bash -c "$(tail -n 1 "it's"/*.ll | cut -c 2-)" 2>&1; echo "status $?") | FileCheck %s --check-prefix=REPLAY
; REPLAY: pass 'test-panic' on function 'first' failed
; REPLAY: status 70

; Without --verify-each too, the blame goes to the pass that broke the IR: not to the last pass, one
; that trips over it, or one that it runs itself.
; RUN: try() { lapidary-test opt %s --reproducer=%t -p "$1" 2>&1; echo "status $?"; }; { try test-break,test-promise; try test-break,test-trip; try test-break-all; try 'test-break-all(test-promise)'; try 'inliner(test-panic)'; } | FileCheck %s --check-prefix=BROKEN
; BROKEN: faults.ll:7:{{.*}} error: pass 'test-break' on function 'first' failed: it left invalid IR
; BROKEN: status 70
; BROKEN: error: pass 'test-break' on function 'first' failed: it left invalid IR
; BROKEN: error: pass 'test-break-all' on function 'first' failed: it left invalid IR
; BROKEN: error: pass 'test-break-all' on function 'first' failed: it left invalid IR
; BROKEN: error: pass 'test-panic' on function 'first' failed

; Each of several inputs is kept.
; RUN: not lapidary-test opt %s %S/inputs/two.ll -p test-panic --reproducer=both.ll 2>&1 | grep -E 'both.ll .*both.2.ll' && diff both.2.ll %S/inputs/two.ll

; RUN: (lapidary-test opt %s -p test-panic --reproducer=no/such.ll 2>&1; echo "status $?") | FileCheck %s --check-prefix=UNWRITTEN
; UNWRITTEN: pass 'test-panic' on function 'first' failed
; UNWRITTEN: no reproducer could be written
; UNWRITTEN: status 70

; The compiler driver has the plugin's passes, and leaves a reproducer as well.
; RUN: echo 'int inc(int a) { return a + 1; }' > inc.c
; RUN: not lapidary-test cc -c inc.c -O1 -Xlapidary --insert=end:test-panic -Xlapidary --reproducer=inc.ll 2>&1 | grep "pass 'test-panic' on function 'inc'" && grep 'define.*@inc' inc.ll
