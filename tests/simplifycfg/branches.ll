; PASSES: simplifycfg

declare void @use(i32)

; CHECK-LABEL: @decided(
; CHECK-NEXT: entry:
; CHECK-NEXT: call void @use(i32 2)
; CHECK-NEXT: ret void
define void @decided(i1 %c) {
entry:
  br i1 %c, label %never, label %choose
never:
  unreachable
choose:
  switch i32 5, label %join [ i32 5, label %five ]
five:
  br label %join
join:
  %x = phi i32 [ 1, %choose ], [ 2, %five ]
  call void @use(i32 %x)
  ret void
}

; CHECK-LABEL: @weights_follow_their_edges(
; CHECK: [[IS:%.*]] = icmp eq i32 %x, 2
; CHECK-NEXT: br i1 [[IS]], label %two, label %done, !prof [[WEIGHTS:![0-9]+]]
define void @weights_follow_their_edges(i32 %x) {
  switch i32 %x, label %done [ i32 1, label %done  i32 2, label %two ], !prof !0
two:
  call void @use(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @known_way_is_taken_at_once(
; CHECK: br i1 %a, label %right, label %no
; CHECK: br i1 %b, label %yes, label %no
define void @known_way_is_taken_at_once(i1 %a, i1 %b) {
entry:
  br i1 %a, label %right, label %test
right:
  call void @use(i32 0)
  br label %test
test:
  %both = phi i1 [ false, %entry ], [ %b, %right ]
  br i1 %both, label %yes, label %no
yes:
  call void @use(i32 1)
  ret void
no:
  ret void
}

; Two edges from one block cannot bring different values.
; CHECK-LABEL: @edges_would_disagree(
; CHECK: phi i32
; CHECK-SAME: %one
define i32 @edges_would_disagree(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %one  i32 2, label %two ]
one:
  br label %join
two:
  call void @use(i32 2)
  br label %join
join:
  %y = phi i32 [ 0, %entry ], [ 1, %one ], [ 2, %two ]
  ret i32 %y
}

; CHECK-LABEL: @labels_stay(
; CHECK: indirectbr ptr %to, [label %first, label %second]
; CHECK: first:
; CHECK: second:
define ptr @labels_stay(ptr %to) {
  indirectbr ptr %to, [label %first, label %second]
first:
  br label %second
second:
  %p = phi ptr [ blockaddress(@labels_stay, %first), %0 ], [ blockaddress(@labels_stay, %second), %first ]
  ret ptr %p
}

; CHECK-LABEL: @empty_cycle_with_two_entries(
; CHECK: br label
; CHECK-NOT: ret
; CHECK: }
define void @empty_cycle_with_two_entries(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br label %a
}

; CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 30, i32 10}
!0 = !{!"branch_weights", i32 10, i32 20, i32 30}
