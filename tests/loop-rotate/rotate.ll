; PASSES: loop<verify>(loop-rotate),simplifycfg

; CHECK-LABEL: @sum(
; CHECK: icmp slt i32 0, %n
; CHECK: body:
; CHECK: %next = add nsw
; CHECK-NEXT: [[MORE:%.*]] = icmp slt i32 %next, %n
; CHECK-NEXT: br i1 [[MORE]], label %body, label %{{.*}}, !llvm.loop
define i32 @sum(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %total = phi i32 [ 0, %entry ], [ %added, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %added = add i32 %total, %i
  %next = add nsw i32 %i, 1
  br label %test, !llvm.loop !0
done:
  ret i32 %total
}

; CHECK-LABEL: @known_to_run(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %body
define void @known_to_run(ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 8
  br i1 %more, label %body, label %done
body:
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK: call i1 @vote()
; CHECK-NOT: call i1 @vote()
define void @convergent(ptr %p) {
entry:
  br label %test
test:
  %more = call i1 @vote()
  br i1 %more, label %body, label %done
body:
  store volatile i32 0, ptr %p
  br label %test
done:
  ret void
}

; CHECK-LABEL: define i1 @vote(
define i1 @vote() convergent {
  ret i1 false
}

define i32 @main() {
  %none = call i32 @sum(i32 0)
  %some = call i32 @sum(i32 10)
  %both = add i32 %none, %some
  ret i32 %both
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
