; PASSES: loop<verify>(loop-unroll),simplifycfg
; RUN: lapidary opt %s --check-each --passes=loop-unroll -o /dev/null

declare void @barrier() convergent

; CHECK-LABEL: define void @few(
; CHECK-COUNT-3: store i32
; CHECK-NEXT: ret void
define void @few(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Four iterations in the new loop, and the old loop for the rest.
; CHECK-LABEL: define void @many(
; CHECK-COUNT-5: store i32
; CHECK-NOT: store i32
define void @many(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @for_size(
; CHECK-COUNT-1: store i32
; CHECK-NOT: store i32
define void @for_size(ptr %p, i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @nounroll(
; CHECK-COUNT-1: store i32
; CHECK-NOT: store i32
define void @nounroll(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: define void @by_three(
; CHECK-COUNT-3: store i32
; CHECK-NOT: store i32
define void @by_three(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; CHECK-LABEL: define void @forced(
; CHECK-COUNT-100: store i32
; CHECK-NEXT: ret void
define void @forced(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done, !llvm.loop !4
done:
  ret void
}

; CHECK-LABEL: define void @convergent(
; CHECK: call void @barrier()
; CHECK-NOT: call void @barrier()
define void @convergent(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @first_differs(
; CHECK: entry:
; CHECK-NEXT: store volatile i32 91,
; CHECK-NOT: phi i1
define void @first_differs(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is_first = phi i1 [ true, %entry ], [ false, %loop ]
  %mark = select i1 %is_first, i32 91, i32 44
  store volatile i32 %mark, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 3}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.full"}
