define i32 @f(i32 %a, i32 %b) {
  %unused = mul i32 %a, %b
  %sum = add i32 %a, %b
  ret i32 %sum
}

; One round changes something and one finds nothing. `sccp` has seen that state, and is skipped.
; RUN: lapidary opt %s -p 'function(fixpoint(dce,sccp))' --stats --disable-output 2>&1 | FileCheck %s --check-prefix=SETTLED --implicit-check-not=Max --implicit-check-not=warning
; SETTLED: 1 fixpoint - Passes skipped
; SETTLED: 2 fixpoint - Rounds run

; A module pass is skipped too.
; RUN: lapidary opt %s -p 'fixpoint(dce,globaldce)' --time-passes --disable-output 2>&1 | grep -E ' 1  globaldce$'

; The cap is counted, and is no error.
; RUN: lapidary-test opt %s -p 'fixpoint(test-grow)' --stats --remarks 2> %t | grep -c ' = mul ' | grep -x 11
; RUN: FileCheck %s --check-prefix=CAP < %t
; CAP: remark: fixpoint: 'test-grow' still changed the IR in round 10
; CAP: 1 fixpoint - Max iterations reached
; RUN: lapidary-test opt %s -p 'fixpoint<max-iteration-count=0>(test-grow)' | grep -c ' = mul ' | grep -x 1

; Building the same IR again, under new handles, is no progress.
; RUN: lapidary-test opt %s -p 'fixpoint(test-rebuild)' --stats --disable-output 2>&1 | FileCheck %s --check-prefix=SAME --implicit-check-not=Max --implicit-check-not=warning
; SAME: 2 fixpoint - Rounds run

; Only the passes that take part in a cycle are named.
; RUN: lapidary-test opt %s -p 'function(fixpoint(dce,test-promise,sccp,test-retract))' --disable-output 2>&1 | grep -Fx "warning: fixpoint: in 'f': 'test-promise' and 'test-retract' keep undoing each other"
; RUN: lapidary-test opt %s -p 'fixpoint(test-promise,globaldce,fixpoint(test-retract))' --disable-output 2>&1 | grep -Fx "warning: fixpoint: 'test-promise' and 'test-retract' keep undoing each other"
; RUN: lapidary-test opt %s -p 'fixpoint(test-swap)' --disable-output 2>&1 | grep -Fx "warning: fixpoint: 'test-swap' keeps undoing itself"
; RUN: lapidary opt %S/../sink/operand-defs.mlir -p 'fixpoint(sink-operand-defs,canonicalize)' 2>&1 | grep -F "'sink-operand-defs' and 'canonicalize' keep undoing each other"
; RUN: lapidary-test opt %s -p 'fixpoint<quiet>(test-swap)' --disable-output 2>&1 | count 0
