; PASSES: licm

; An access that never runs promises nothing. A store at the exit would undo the one through %q.
; CHECK-LABEL: @never_stored(
; CHECK: then:
; CHECK-NEXT: store i32
define i32 @never_stored(i1 %c, i64 %at) {
entry:
  %slot = alloca [2 x i32]
  store i32 1, ptr %slot
  %q = getelementptr i32, ptr %slot, i64 %at
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  store i32 %i, ptr %slot, !alias.scope !0
  br label %latch
latch:
  %to = getelementptr i32, ptr %q, i32 %i
  store i32 5, ptr %to, !noalias !0
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  %result = load i32, ptr %slot
  ret i32 %result
}

define i32 @main() {
  %result = call i32 @never_stored(i1 false, i64 0)
  ret i32 %result
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
