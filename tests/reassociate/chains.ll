; PASSES: reassociate

declare void @use(i32)

; CHECK-LABEL: @constants_meet(
; CHECK-NEXT: %[[D:.*]] = sub i32 %a, %b
; CHECK-NEXT: %[[S:.*]] = add i32 %[[D]], -1
; CHECK-NEXT: ret i32 %[[S]]
define i32 @constants_meet(i32 %a, i32 %b) {
  %x = add nsw i32 %a, 1
  %y = add nsw i32 %b, 2
  %z = sub nsw i32 %x, %y
  ret i32 %z
}

; CHECK-LABEL: @terms_cancel(
; CHECK-NEXT: ret i32 %b
define i32 @terms_cancel(i32 %a, i32 %b, i32 %c) {
  %x = xor i32 %a, %b
  %y = xor i32 %x, %a
  %z = add i32 %y, %c
  %w = sub i32 %z, %c
  ret i32 %w
}

; CHECK-LABEL: @nothing_to_gain(
; CHECK-NEXT: add nsw
; CHECK-NEXT: add nsw
define i32 @nothing_to_gain(i32 %a, i32 %b, i32 %c) {
  %x = add nsw i32 %a, %b
  %y = add nsw i32 %x, %c
  ret i32 %y
}

; CHECK-LABEL: @invariants_meet(
; CHECK: %[[P:.*]] = mul i32 %a, %b
; CHECK-NEXT: mul i32 %[[P]], %i
define void @invariants_meet(i32 %a, i32 %b, i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %y, %loop ]
  %x = mul i32 %a, %i
  %y = mul i32 %x, %b
  call void @use(i32 %y)
  br i1 %again, label %loop, label %out
out:
  ret void
}

; CHECK-LABEL: @floats(
; CHECK-NEXT: fadd double %a, 1.0
; CHECK-NEXT: %y = fadd double %x, 2.0
; CHECK-NEXT: fadd reassoc nsz double %y, 7.0
define double @floats(double %a) {
  %x = fadd double %a, 1.0
  %y = fadd double %x, 2.0
  %z = fadd reassoc nsz double %y, 3.0
  %w = fadd reassoc nsz double %z, 4.0
  ret double %w
}

define i32 @main() {
  %a = call i32 @constants_meet(i32 50, i32 8)
  %b = call i32 @terms_cancel(i32 3, i32 %a, i32 9)
  ret i32 %b
}
