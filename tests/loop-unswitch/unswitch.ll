; PASSES: loop<verify>(loop-unswitch),simplifycfg
; RUN: lapidary opt %s --check-each --passes=loop-unswitch -o /dev/null

declare void @one(i32)
declare void @other(i32)

; CHECK-LABEL: @leaves_at_once(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %c,
; CHECK-NOT: br i1 %c,
define i32 @leaves_at_once(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %latch ]
  br i1 %c, label %done, label %latch
latch:
  call void @one(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; The test may never be reached, so the condition is frozen.
; CHECK-LABEL: @copied(
; CHECK: [[FROZEN:%.*]] = freeze i1 %c
; CHECK-NEXT: br i1 [[FROZEN]]
; CHECK-NOT: br i1 %c,
define void @copied(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @one(i32 %i)
  br i1 %c, label %then, label %latch
then:
  call void @other(i32 %i)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @for_size(
; CHECK: call void @one
; CHECK-NEXT: br i1 %c,
define void @for_size(i1 %c) optsize {
entry:
  br label %loop
loop:
  call void @one(i32 0)
  br i1 %c, label %loop, label %done
done:
  ret void
}
