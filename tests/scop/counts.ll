; Loops whose counts are easy to get wrong run as often in the model as in the source.
; PASSES: scop(codegen),sroa

@format = constant [5 x i8] c"%ld\0A\00"
@cells = global [512 x i64] zeroinitializer
declare i32 @printf(ptr, ...)

; The inner loop would not end in an iteration that the outer loop never comes to.
; CHECK-LABEL: @ends_in_time(
; CHECK: !llvm.loop
define i64 @ends_in_time(i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i64 [ 1, %entry ], [ %more, %latch ]
  br label %inner
inner:
  %j = phi i64 [ %i, %outer ], [ %j.next, %inner ]
  %so.far = phi i64 [ %sum, %outer ], [ %more, %inner ]
  %more = mul i64 %so.far, 3
  %j.next = add nsw i64 %j, 1
  %done = icmp eq i64 %j, %n
  br i1 %done, label %latch, label %inner
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i.next, %j
  br i1 %again, label %outer, label %exit
exit:
  ret i64 %more
}

; A truth value is the lowest bit of a number, even of one from which the counter drops out.
; CHECK-LABEL: @lowest_bit(
; CHECK: !llvm.loop
define i64 @lowest_bit(i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i64 [ 1, %entry ], [ %more, %latch ]
  %shifted = add i64 %i, %n
  %same = sub i64 %shifted, %i
  %odd = trunc i64 %same to i1
  %end = zext i1 %odd to i64
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %so.far = phi i64 [ %sum, %outer ], [ %more, %inner ]
  %more = mul i64 %so.far, 3
  %j.next = add nsw i64 %j, 1
  %goes.on = icmp slt i64 %j, %end
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret i64 %more
}

; A length with its highest bit set is not an empty one.
; CHECK-LABEL: @long_fill(
; CHECK: !llvm.loop
define i64 @long_fill(i8 %n) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i8 [ 0, %outer ], [ %j.next, %inner ]
  %length = add i8 %j, %n
  call void @llvm.memset.p0.i8(ptr @cells, i8 1, i8 %length, i1 false)
  %j.next = add nsw i8 %j, 1
  %goes.on = icmp slt i8 %j, 2
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i8 %i, 1
  %again = icmp slt i8 %i, 2
  br i1 %again, label %outer, label %exit
exit:
  %first = load i64, ptr @cells
  ret i64 %first
}

; Both arms compute one product, so it must not wrap on either.
; CHECK-LABEL: @either_arm(
; CHECK: !llvm.loop
define i64 @either_arm(i32 %n, i1 %arm) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i64 [ 1, %entry ], [ %more, %latch ]
  br i1 %arm, label %left, label %right
left:
  %left.square = mul i32 %n, %n
  %left.end = zext i32 %left.square to i64
  br label %join
right:
  %right.square = mul i32 %n, %n
  %right.end = zext i32 %right.square to i64
  br label %join
join:
  %end = phi i64 [ %left.end, %left ], [ %right.end, %right ]
  br label %inner
inner:
  %j = phi i64 [ 0, %join ], [ %j.next, %inner ]
  %so.far = phi i64 [ %sum, %join ], [ %more, %inner ]
  %more = mul i64 %so.far, 3
  %j.next = add nsw i64 %j, 1
  %within = icmp slt i64 %j, %end
  %is.early = icmp slt i64 %j, 5
  %goes.on = and i1 %within, %is.early
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i, 2
  br i1 %again, label %outer, label %exit
exit:
  ret i64 %more
}

; The first iteration is not the one in which the counter is zero.
; CHECK-LABEL: @first_differs(
; CHECK: !llvm.loop
define i64 @first_differs(i64 %n) {
entry:
  br label %outer
outer:
  %sum = phi i64 [ 0, %entry ], [ %so.far, %latch ]
  %i = phi i64 [ 1, %entry ], [ %i.next, %latch ]
  %is.first = phi i1 [ true, %entry ], [ false, %latch ]
  %end = select i1 %is.first, i64 1, i64 5
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %so.far = phi i64 [ %sum, %outer ], [ %more, %inner ]
  %more = add i64 %so.far, %end
  %j.next = add nsw i64 %j, 1
  %goes.on = icmp slt i64 %j, %end
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i, %n
  br i1 %again, label %outer, label %exit
exit:
  ret i64 %more
}

; CHECK-LABEL: @main(
define i32 @main() {
  %a = call i64 @ends_in_time(i64 4)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a)
  %b = call i64 @lowest_bit(i64 4)
  call i32 (ptr, ...) @printf(ptr @format, i64 %b)
  %c = call i64 @long_fill(i8 -100)
  call i32 (ptr, ...) @printf(ptr @format, i64 %c)
  %d = call i64 @either_arm(i32 65536, i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i64 %d)
  %e = call i64 @either_arm(i32 65536, i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i64 %e)
  %f = call i64 @first_differs(i64 4)
  call i32 (ptr, ...) @printf(ptr @format, i64 %f)
  ret i32 0
}
