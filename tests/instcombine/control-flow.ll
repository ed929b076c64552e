; PASSES: instcombine<verify-fixpoint>

; CHECK-LABEL: @negated_condition(
; CHECK-NEXT: br i1 %c, label %no, label %yes, !prof [[SWAPPED:![0-9]+]]
define i32 @negated_condition(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %yes, label %no, !prof !{!"branch_weights", i32 1, i32 9}
yes:
  ret i32 1
no:
  ret i32 0
}

; CHECK-LABEL: @done_on_the_way_in(
; CHECK: [[BIT:%.*]] = phi i1
; CHECK-NEXT: ret i1 [[BIT]]
define i1 @done_on_the_way_in(i1 %a, i1 %b) {
entry:
  br i1 %a, label %side, label %join
side:
  %wide = zext i1 %b to i32
  br label %join
join:
  %x = phi i32 [ 0, %entry ], [ %wide, %side ]
  %y = icmp ne i32 %x, 0
  ret i1 %y
}

; CHECK-LABEL: @uses_itself(
; CHECK: %x = add i32 %x, 1
define i32 @uses_itself() {
  ret i32 0
never:
  %x = add i32 %x, 1
  ret i32 %x
}

; CHECK-LABEL: @left_alone(
; CHECK-NEXT: add i32 %x, 0
define i32 @left_alone(i32 %x) noinline optnone {
  %y = add i32 %x, 0
  ret i32 %y
}

; CHECK: [[SWAPPED]] = !{!"branch_weights", i32 9, i32 1}
