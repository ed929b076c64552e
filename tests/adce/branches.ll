; PASSES: adce

declare void @effect()

; CHECK-LABEL: @nested_and_idle(
; CHECK-NOT: br i1
; CHECK-NOT: mul
; CHECK: ret i32 %x
define i32 @nested_and_idle(i1 %a, i1 %b, i32 %x) {
entry:
  br i1 %a, label %outer, label %join
outer:
  %square = mul i32 %x, %x
  br i1 %b, label %inner, label %join
inner:
  br label %join
join:
  %unused = phi i32 [ 0, %entry ], [ %square, %outer ], [ 1, %inner ]
  ret i32 %x
}

; CHECK-LABEL: @decides_a_value_or_an_effect(
; CHECK: br i1 %a
; CHECK: br i1 %b
; CHECK: br i1 %c
define i32 @decides_a_value_or_an_effect(i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %side, label %join
side:
  br label %join
join:
  %value = phi i32 [ 0, %entry ], [ 1, %side ]
  br i1 %b, label %test, label %out
test:
  br i1 %c, label %call, label %out
call:
  call void @effect()
  br label %out
out:
  ret i32 %value
}

; CHECK-LABEL: @may_not_end(
; CHECK: br i1 %a
; CHECK: br i1 %b
define void @may_not_end(i1 %a, i1 %b) {
entry:
  br i1 %a, label %loop, label %out
loop:
  br i1 %b, label %loop, label %out
out:
  ret void
}
