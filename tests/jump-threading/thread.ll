; PASSES: jump-threading

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

; The copy's sum meets the original's in a new argument.
; CHECK-LABEL: @constant_argument(
; CHECK: br i1 %c, label %[[COPY:.*]], label %other
; CHECK: [[COPY]]:
; CHECK-NOT: br i1
; CHECK: br label %zero
; CHECK: zero:
; CHECK-NEXT: phi i32
define i32 @constant_argument(i1 %c, i32 %x) {
entry:
  br i1 %c, label %test, label %other
other:
  br label %test
test:
  %v = phi i32 [ 0, %entry ], [ %x, %other ]
  %sum = add i32 %v, 5
  %is_zero = icmp eq i32 %v, 0
  br i1 %is_zero, label %zero, label %out
zero:
  ret i32 %sum
out:
  %twice = mul i32 %sum, 2
  ret i32 %twice
}

; CHECK-LABEL: @implied_by_a_branch(
; CHECK: %negative = icmp slt
; CHECK-NEXT: br i1 %negative
; CHECK-NOT: br i1
; CHECK: ret i32 1
define i32 @implied_by_a_branch(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %print, label %test
print:
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  br label %test
test:
  %natural = icmp sgt i32 %x, -1
  br i1 %natural, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

; CHECK-LABEL: @loop_header(
; CHECK: entry:
; CHECK-NEXT: br label %header
define i32 @loop_header(i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %done = icmp eq i32 %i, 4
  br i1 %done, label %out, label %body
body:
  %next = add i32 %i, 1
  br label %header
out:
  ret i32 %i
}

; CHECK-LABEL: @pinned(
; CHECK: call void @llvm.experimental.noalias.scope.decl
; CHECK-NOT: call void @llvm.experimental.noalias.scope.decl
; CHECK: ret
define void @pinned(i1 %c, i1 %d) {
entry:
  br i1 %c, label %test, label %other
other:
  br label %test
test:
  %v = phi i1 [ true, %entry ], [ %d, %other ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br i1 %v, label %yes, label %no
yes:
  br label %no
no:
  ret void
}

define i32 @main() {
  %a = call i32 @constant_argument(i1 true, i32 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a)
  %b = call i32 @constant_argument(i1 false, i32 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %b)
  %c = call i32 @implied_by_a_branch(i32 -3)
  %d = call i32 @implied_by_a_branch(i32 3)
  %e = call i32 @loop_header(i32 3)
  %f = mul i32 %c, %e
  %g = add i32 %f, %d
  ret i32 %g
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
