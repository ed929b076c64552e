; PASSES: loop<verify>(loop-idiom,loop-deletion),simplifycfg
; RUN: lapidary opt %s --check-each --passes=loop-idiom -o /dev/null

declare void @may_exit() memory(none)

; CHECK-LABEL: define void @filled(
; CHECK-NEXT: entry:
; CHECK-NEXT: [[BYTES:%.*]] = mul i64 %n, 4
; CHECK-NEXT: @llvm.memset.p0.i64(ptr align 4 %p, i8 -1, i64 [[BYTES]],
; CHECK-NEXT: ret void
define void @filled(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %cell = getelementptr i32, ptr %p, i64 %i
  store i32 -1, ptr %cell
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @copied_down(
; CHECK: @llvm.memcpy
; CHECK-NEXT: ret void
define void @copied_down(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %next = add i64 %i, -1
  %from = getelementptr i32, ptr %q, i64 %i
  %moved = load i32, ptr %from
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 %moved, ptr %to
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @shifted(
; CHECK: @llvm.memmove
; CHECK-NEXT: ret void
define void @shifted(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %p, i64 %next
  %moved = load i32, ptr %from
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 %moved, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Each iteration reads what the one before wrote.
; CHECK-LABEL: define void @smeared(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @smeared(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %p, i64 %i
  %moved = load i32, ptr %from
  %to = getelementptr i32, ptr %p, i64 %next
  store i32 %moved, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @may_overlap(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @may_overlap(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %q, i64 %i
  %moved = load i32, ptr %from
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 %moved, ptr %to
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @may_stop(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @may_stop(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %cell = getelementptr i32, ptr %p, i64 %i
  store i32 -1, ptr %cell
  call void @may_exit()
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @volatile(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @volatile(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %cell = getelementptr i32, ptr %p, i64 %i
  store volatile i32 -1, ptr %cell
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @freestanding(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @freestanding(ptr %p, i64 %n) "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %cell = getelementptr i32, ptr %p, i64 %i
  store i32 -1, ptr %cell
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @memset(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @memset(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %cell = getelementptr i32, ptr %p, i64 %i
  store i32 -1, ptr %cell
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @remainder(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @remainder(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %cell = getelementptr i32, ptr %p, i64 %i
  store i32 -1, ptr %cell
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !90
done:
  ret void
}

!90 = distinct !{!90, !91}
!91 = !{!"llvm.loop.isvectorized", i32 1}
