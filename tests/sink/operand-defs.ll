; PASSES: sink-operand-defs
; A first run reports its moves, and a second finds nothing to do.
; RUN: lapidary opt %s --passes='function(fixpoint<max-iteration-count=1>(sink-operand-defs))' --stats -o %t 2>&1 | grep 'Max iterations reached'
; RUN: lapidary opt %s --passes='function(fixpoint<max-iteration-count=2>(sink-operand-defs))' --stats -o %t 2>&1 | (! grep 'Max iterations reached')

declare void @use(i32)

; CHECK-LABEL: @first_operand_on_top(
; CHECK-NEXT: %loaded = load
; CHECK-NEXT: call void @use(i32 0)
; CHECK-NEXT: %b = xor
; CHECK-NEXT: %a2 = shl
; CHECK-NEXT: %a1 = mul
; CHECK-NEXT: %a = add
; CHECK-NEXT: %c = sub
; CHECK-NEXT: ret
define i32 @first_operand_on_top(i32 %x, ptr %p) {
  %a1 = mul i32 %x, %x
  %a2 = shl i32 %x, 1
  %a = add i32 %a1, %a2
  %unused = add i32 %a, 1
  %loaded = load i32, ptr %p
  %b = xor i32 %loaded, 1
  call void @use(i32 0)
  %c = sub i32 %a, %b
  ret i32 %c
}

; CHECK-LABEL: @shared(
; CHECK-NEXT: %costly = mul
; CHECK-NEXT: call void @use(i32 %costly)
; CHECK-NEXT: [[COPY:%.*]] = trunc
; CHECK-NEXT: call void @use(i32 [[COPY]])
; CHECK-NEXT: call void @use(i32 %costly)
; CHECK-NEXT: %cheap = trunc
; CHECK-NEXT: mul i32 %cheap, %cheap
define i32 @shared(i64 %wide, i32 %x) {
  %cheap = trunc i64 %wide to i32
  %costly = mul i32 %x, %x
  call void @use(i32 %costly)
  call void @use(i32 %cheap)
  call void @use(i32 %costly)
  %square = mul i32 %cheap, %cheap
  ret i32 %square
}

; CHECK-LABEL: @hoisted(
; CHECK-NEXT: entry:
; CHECK-NEXT: %invariant = mul
define void @hoisted(i32 %x) {
entry:
  %invariant = mul i32 %x, %x
  br label %loop
loop:
  call void @use(i32 %invariant)
  br label %loop
}

; CHECK-LABEL: @frozen_once(
; CHECK: freeze
; CHECK-NOT: freeze
define void @frozen_once(i32 %x) {
  %chosen = freeze i32 %x
  call void @use(i32 %chosen)
  call void @use(i32 %chosen)
  ret void
}
