; PASSES: loop<verify>(indvars)

; The counter steps over 3, which is defined as long as the inner loop never ends.
; CHECK-LABEL: @stuck_inside(
; CHECK: %late = icmp
define void @stuck_inside(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %late = icmp sgt i32 %i, 100
  br label %inner
inner:
  store i32 %i, ptr %p
  br i1 %late, label %inner, label %latch
latch:
  %next = add nsw i32 %i, 2
  %more = icmp ne i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Where %n is 0 the second test is never made, so %m may be poison.
; CHECK-LABEL: @second_test_unreached(
; CHECK: freeze
define i64 @second_test_unreached(i64 %n, i64 %m) {
entry:
  %least = call i64 @llvm.umin.i64(i64 %n, i64 %m)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %first = icmp ne i64 %i, %n
  %second = icmp ne i64 %i, %least
  %more = select i1 %first, i1 %second, i1 false
  br i1 %more, label %loop, label %done
done:
  ret i64 %i
}

; A volatile store is progress, so this loop may go round for ever.
; CHECK-LABEL: @progress(
; CHECK: icmp eq i8 %i, 0
define void @progress(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 2, %entry ], [ %next, %loop ]
  %wrapped = icmp eq i8 %i, 0
  store volatile i1 %wrapped, ptr %p
  %next = add i8 %i, 2
  %more = icmp ule i8 %i, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
