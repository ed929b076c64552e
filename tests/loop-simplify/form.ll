; PASSES: loop<verify>()
; RUN: lapidary opt %s --passes=loop-simplify | diff - %t

; CHECK-LABEL: @untidy(
; CHECK: [[FIRST:%.*]] = phi i32 [ {{[01]}}, %{{entry|side}} ], [ {{[01]}}, %{{entry|side}} ]
; CHECK-NEXT: br label %loop
; CHECK: loop:
; CHECK-NEXT: %i{{.*}} = phi i32 {{\[[^][]*\], \[[^][]*\]$}}
; CHECK: br label %loop, !llvm.loop
; CHECK: [[OUT:%.*]] = phi i32 [ %next, %loop ]
; CHECK: done:
; CHECK-NEXT: phi i32 {{.*}}[[OUT]]
define i32 @untidy(i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %side, label %loop
side:
  br i1 %b, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %next, %one ], [ 7, %other ]
  %next = add i32 %i, 1
  br i1 %b, label %one, label %done
one:
  br i1 %c, label %loop, label %other, !llvm.loop !0
other:
  br label %loop, !llvm.loop !0
done:
  %result = phi i32 [ 0, %side ], [ %next, %loop ]
  ret i32 %result
}

; CHECK-LABEL: @joined_after(
; CHECK: left:
; CHECK-NEXT: [[LEFT:%.*]] = phi i32 [ %{{.*}}, %loop ]
; CHECK: right:
; CHECK-NEXT: [[RIGHT:%.*]] = phi i32 [ %{{.*}}, %latch ]
; CHECK: join:
; CHECK-NEXT: [[BOTH:%.*]] = phi i32 [ [[LEFT]], %left ], [ [[RIGHT]], %right ]
; CHECK-NEXT: ret i32 [[BOTH]]
define i32 @joined_after(ptr %p, i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  br i1 %a, label %left, label %latch
latch:
  br i1 %b, label %right, label %loop
left:
  br label %join
right:
  br label %join
join:
  ret i32 %x
}

; Neither a computed jump nor a cycle with two entries can be reshaped.
; CHECK-LABEL: @rigid(
; CHECK-NEXT: entry:
; CHECK-NEXT: indirectbr ptr %p, [label %loop, label %one]
; CHECK-NOT: {{^[0-9]+}}:
; CHECK: }
define void @rigid(ptr %p, i1 %c) {
entry:
  indirectbr ptr %p, [label %loop, label %one]
loop:
  br i1 %c, label %loop, label %other
one:
  br label %other
other:
  br label %one
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
