; A pragma stays with its loop: `mustprogress` on an endless one would let it be deleted.
; PASSES: simplifycfg

declare void @work()

; CHECK-LABEL: @follows_the_back_edge(
; CHECK: br i1 %c, label %loop, label %done, !llvm.loop
define void @follows_the_back_edge(i1 %c) {
  br label %loop
loop:
  call void @work()
  br i1 %c, label %latch, label %done
latch:
  br label %loop, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: @only_the_outer_must_end(
; CHECK: br i1 %c, label %inner, label %latch{{$}}
; CHECK: br label %outer, !llvm.loop
define void @only_the_outer_must_end(i1 %c) {
  br label %outer
outer:
  call void @work()
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  br label %outer, !llvm.loop !1
}

; CHECK-LABEL: @only_the_inner_must_end(
; CHECK: br i1 %c, label %inner, label %latch, !llvm.loop
; CHECK: br label %outer{{$}}
define void @only_the_inner_must_end(i1 %c) {
  br label %outer
outer:
  call void @work()
  br label %inner
inner:
  br i1 %c, label %inner, label %latch, !llvm.loop !2
latch:
  br label %outer
}

; CHECK-LABEL: @inner_loop_is_gone(
; CHECK-NOT: !llvm.loop
; CHECK: }
define void @inner_loop_is_gone() {
  br label %outer
outer:
  call void @work()
  br label %inner
inner:
  br i1 false, label %inner, label %latch, !llvm.loop !3
latch:
  br label %outer
}

!0 = distinct !{!0, !4}
!1 = distinct !{!1, !4}
!2 = distinct !{!2, !4}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.mustprogress"}
