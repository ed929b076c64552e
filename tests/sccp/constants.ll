; PASSES: sccp

@table = constant [2 x i32] [i32 10, i32 20]
@replaceable = weak constant i32 1
@set_from_outside = externally_initialized constant i32 1
@variable = global i32 1

; CHECK-LABEL: @holds_around_a_loop(
; CHECK-NOT: other:
; CHECK: ret i32 20
define i32 @holds_around_a_loop(i1 %again) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  switch i32 %x, label %other [ i32 1, label %latch ]
other:
  br label %latch
latch:
  %y = phi i32 [ %x, %loop ], [ 0, %other ]
  br i1 %again, label %loop, label %done
done:
  %p = getelementptr i32, ptr @table, i32 %y
  %z = load i32, ptr %p
  ret i32 %z
}

; CHECK-LABEL: @undef_is_any_constant(
; CHECK: ret i32 4
define i32 @undef_is_any_constant(i1 %c) {
  %x = select i1 %c, i32 undef, i32 4
  ret i32 %x
}

; CHECK-LABEL: @undef_is_no_poison(
; CHECK: ret <2 x i8> %x
define <2 x i8> @undef_is_no_poison(i1 %c) {
  %x = select i1 %c, <2 x i8> undef, <2 x i8> <i8 1, i8 poison>
  ret <2 x i8> %x
}

; CHECK-LABEL: @frozen_is_one_value(
; CHECK: ret i32 %y
define i32 @frozen_is_one_value(i1 %c, i1 %d) {
  %any = select i1 %c, i32 undef, i32 poison
  %x = freeze i32 %any
  %y = select i1 %d, i32 %x, i32 4
  ret i32 %y
}

; CHECK-LABEL: @content_is_not_known(
; CHECK-COUNT-4: = load
define void @content_is_not_known() {
  load i32, ptr @replaceable
  load i32, ptr @set_from_outside
  load i32, ptr @variable
  load volatile i32, ptr @table
  ret void
}

; CHECK-LABEL: @counts(
; CHECK: ret i32 %next
define i32 @counts() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

define i32 @main() {
  %x = call i32 @holds_around_a_loop(i1 false)
  %y = call i32 @counts()
  %sum = add i32 %x, %y
  ret i32 %sum
}
