; PASSES: tailcallelim

; CHECK-LABEL: @factorial(
; CHECK-NOT: call
; CHECK-NOT: nsw
; CHECK: ret i32
define i32 @factorial(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %more
more:
  %less = add i32 %n, -1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %n, %rest
  br label %out
out:
  %result = phi i32 [ 1, %entry ], [ %product, %more ]
  ret i32 %result
}

; CHECK-LABEL: @divisor(
; CHECK-NOT: call
; CHECK: ret i32
define i32 @divisor(i32 %a, i32 %b) {
  %done = icmp eq i32 %b, 0
  br i1 %done, label %out, label %more
more:
  %rest = urem i32 %a, %b
  %result = call i32 @divisor(i32 %b, i32 %rest)
  ret i32 %result
out:
  ret i32 %a
}

; CHECK-LABEL: @not_associative(
; CHECK: call i32 @not_associative
define i32 @not_associative(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %more
more:
  %less = add i32 %n, -1
  %rest = call i32 @not_associative(i32 %less)
  %difference = sub i32 %n, %rest
  ret i32 %difference
out:
  ret i32 0
}

; Each level hands the next a slot of its own.
; CHECK-LABEL: @lends_its_frame(
; CHECK: call i32 @lends_its_frame
define i32 @lends_its_frame(ptr %outer, i32 %n) {
  %slot = alloca i32
  store i32 %n, ptr %slot
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %more
more:
  %less = add i32 %n, -1
  %result = call i32 @lends_its_frame(ptr %slot, i32 %less)
  ret i32 %result
out:
  %last = load i32, ptr %outer
  ret i32 %last
}

define i32 @main() {
  %a = call i32 @factorial(i32 5)
  %b = call i32 @divisor(i32 %a, i32 84)
  %c = call i32 @not_associative(i32 %b)
  %d = call i32 @lends_its_frame(ptr null, i32 %c)
  %e = add i32 %b, %d
  ret i32 %e
}
