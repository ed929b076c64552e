; RUN: lapidary run %s; test $? = 42
; RUN: test "$(lapidary run %s --entry halve -7 0.5)" = '[-3, 0.25]'
; RUN: test "$(lapidary run %s --entry depth 100000)" = 100000
; RUN: for how in 'halve 1' 'halve x 1' missing outside 'spin --max-steps 99' trap; do lapidary run %s --entry $how 2>&1; echo "status $?"; done | FileCheck %s

; CHECK: 1 arguments for an entry that takes 2
; CHECK: 'x' as a value of that parameter's type
; CHECK: error: no function named 'missing' is defined
; CHECK: status 1
; CHECK: command-line.ll:{{[0-9:]+}} error: the interpreter does not support the external function `fopen`
; CHECK: status 1
; CHECK: error: the budget of steps is spent
; CHECK: status 1
; CHECK: error: the program aborted: `llvm.trap` was called
; CHECK: status 134

declare ptr @fopen(ptr, ptr)
declare void @llvm.trap()

define i32 @main() {
  ret i32 42
}

define { i32, double } @halve(i32 %whole, double %real) {
  %a = sdiv i32 %whole, 2
  %b = fdiv double %real, 2.0
  %first = insertvalue { i32, double } poison, i32 %a, 0
  %both = insertvalue { i32, double } %first, double %b, 1
  ret { i32, double } %both
}

define i32 @depth(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %deeper
deeper:
  %less = sub i32 %n, 1
  %inner = call i32 @depth(i32 %less)
  %more = add i32 %inner, 1
  ret i32 %more
end:
  ret i32 0
}

define void @outside() {
  call ptr @fopen(ptr null, ptr null)
  ret void
}

define void @spin() {
  br label %loop
loop:
  br label %loop
}

define void @trap() {
  call void @llvm.trap()
  unreachable
}
