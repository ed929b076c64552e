; Every handle is checked, and a pass that is not thread-safe gives the same with any number of threads.
; RUN: clang -shared -fPIC -I %S/../../crates/lapidary-plugin/include %S/inputs/mistakes.c -o mistakes.so
; RUN: for pass in stale invented null kind used unknown flag invalid refuses erased; do lapidary opt %s --load-plugin mistakes.so --passes=$pass --reproducer kept.ll -o %t; echo "status $?"; done 2>&1 | FileCheck %s
; RUN: test ! -e %t
; RUN: grep -e '--load-plugin=mistakes.so' kept.ll
; RUN: lapidary opt %s --load-plugin mistakes.so --passes=serial -j1 -o %t && opt -S %t | grep 'call void @entered(i32 1)'
; RUN: lapidary opt %s --load-plugin mistakes.so --passes=serial -j4 | diff - %t

; CHECK: pass 'stale' on function '{{.*}}' failed: it passed a handle that this call did not get to 'op_name'
; CHECK: status 70
; CHECK-NEXT: pass 'invented' on function 'f' failed: it passed a handle that this call did not get to 'erase'
; CHECK: status 70
; CHECK-NEXT: it passed a null handle to 'next_op'
; CHECK: status 70
; CHECK-NEXT: it passed a handle that is not an op to 'next_op'
; CHECK: status 70
; CHECK-NEXT: it passed an op whose result is still used to 'erase'
; CHECK: status 70
; CHECK-NEXT: it passed 'frobnicate', which names no op, to 'insert'
; CHECK: status 70
; CHECK-NEXT: it passed 'exact', which is no flag of 'add', to 'set_flag'
; CHECK: status 70
; CHECK-NEXT: pass 'invalid' on function 'f' failed: it left invalid IR: an op cannot use its own result
; CHECK: status 70
; CHECK-NEXT: mistakes.ll:[[#@LINE+6]]:3: error: pass 'refuses' on function 'f' failed: additions are not supported
; CHECK: status 1
; CHECK-NEXT: it passed an op that was erased to 'operand'
; CHECK: status 70

define i32 @f(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @g(i32 %x) {
  %y = add i32 %x, 2
  ret i32 %y
}
