; PASSES: conditionals-implications

declare void @use(i1)
declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64)

; CHECK-LABEL: @checks_that_cannot_fail(
; CHECK: %next = add nuw i64 %i, 1
; CHECK-NEXT: @use(i1 true)
; CHECK-NEXT: @use(i1 true)
; CHECK: @use(i1 %still)
; CHECK: @use(i1 false)
define void @checks_that_cannot_fail(i64 %i, i64 %n, i64 %length) {
  %fits = icmp ule i64 %n, %length
  %more = icmp ult i64 %i, %n
  %both = and i1 %fits, %more
  br i1 %both, label %body, label %out
body:
  %next = add i64 %i, 1
  %inside = icmp ult i64 %i, %length
  call void @use(i1 %inside)
  %within = icmp ule i64 %next, %n
  call void @use(i1 %within)
  %still = icmp ult i64 %next, %n
  call void @use(i1 %still)
  %sum = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %i, i64 1)
  %overflow = extractvalue { i64, i1 } %sum, 1
  call void @use(i1 %overflow)
  ret void
out:
  ret void
}

; A signed order says nothing of the unsigned one until the sign is known.
; CHECK-LABEL: @signs(
; CHECK: @use(i1 %unsigned)
; CHECK: natural:
; CHECK-NEXT: @use(i1 true)
; CHECK-NEXT: zext nneg i32 %i
; CHECK-NEXT: udiv i32 %i, 3
define void @signs(i32 %i, i32 %n) {
  %less = icmp slt i32 %i, %n
  br i1 %less, label %body, label %out
body:
  %unsigned = icmp ult i32 %i, %n
  call void @use(i1 %unsigned)
  %negative = icmp slt i32 %i, 0
  br i1 %negative, label %out, label %natural
natural:
  %again = icmp ult i32 %i, %n
  call void @use(i1 %again)
  %wide = sext i32 %i to i64
  %third = sdiv i32 %i, 3
  ret void
out:
  ret void
}

; CHECK-LABEL: @counters(
; CHECK: @use(i1 true)
; CHECK: @use(i1 %wrapped)
define void @counters(i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %natural = icmp sge i32 %i, 0
  call void @use(i1 %natural)
  %wrapped = icmp slt i32 %j, 0
  call void @use(i1 %wrapped)
  %i.next = add nsw i32 %i, 1
  %j.next = add i32 %j, 1
  br i1 %again, label %loop, label %out
out:
  ret void
}

; `freeze` may turn poison into any number.
; CHECK-LABEL: @frozen(
; CHECK: @use(i1 %small)
define void @frozen(i8 %x) {
  %wide = zext nneg i8 %x to i32
  %frozen = freeze i32 %wide
  %small = icmp ult i32 %frozen, 128
  call void @use(i1 %small)
  ret void
}

; CHECK-LABEL: @narrow_division(
; CHECK: udiv i32
define i64 @narrow_division(i32 %x, i16 %y) {
  %a = zext i32 %x to i64
  %b = zext i16 %y to i64
  %quotient = udiv i64 %a, %b
  ret i64 %quotient
}
