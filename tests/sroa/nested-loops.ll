; In loops that test at the bottom, each block has all the outer headers in its dominance frontier.
; A counter gets an argument only in its own loop, and the sum in every loop and at the exit.
; PASSES: sroa

; CHECK: outer:
; CHECK-COUNT-2: phi
; CHECK-NEXT: br label %inner
; CHECK: inner:
; CHECK-COUNT-2: phi
; CHECK-NOT: phi
; CHECK: exit:
; CHECK-NEXT: [[SUM:%.*]] = phi i32
; CHECK-NEXT: ret i32 [[SUM]]
define i32 @f(i32 %n, i1 %early) {
  %i = alloca i32
  %j = alloca i32
  %sum = alloca i32
  store i32 0, ptr %sum
  store i32 0, ptr %i
  br label %outer
outer:
  store i32 0, ptr %j
  br label %inner
inner:
  br i1 %early, label %exit, label %inner.end
inner.end:
  %s = load i32, ptr %sum
  %j0 = load i32, ptr %j
  %s1 = add i32 %s, %j0
  store i32 %s1, ptr %sum
  %j1 = add i32 %j0, 1
  store i32 %j1, ptr %j
  %more.j = icmp slt i32 %j1, %n
  br i1 %more.j, label %inner, label %outer.end
outer.end:
  %i0 = load i32, ptr %i
  %i1 = add i32 %i0, 1
  store i32 %i1, ptr %i
  %more.i = icmp slt i32 %i1, %n
  br i1 %more.i, label %outer, label %exit
exit:
  %total = load i32, ptr %sum
  ret i32 %total
}
