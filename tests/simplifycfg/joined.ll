; PASSES: simplifycfg<join-branches>

declare i32 @putchar(i32)
declare void @exit(i32) noreturn

; CHECK-LABEL: @cases(
; CHECK: switch i32 %x
; CHECK-NEXT: i32 1,
; CHECK-NEXT: i32 5,
; CHECK-NEXT: i32 9,
; CHECK-NEXT: ]
define void @cases(i32 %x) {
  %one = icmp eq i32 %x, 1
  br i1 %one, label %a, label %second
second:
  %not_five = icmp ne i32 %x, 5
  br i1 %not_five, label %third, label %b
third:
  switch i32 %x, label %out [ i32 1, label %b
                              i32 9, label %a ]
a:
  call i32 @putchar(i32 97)
  br label %out
b:
  call i32 @putchar(i32 98)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @range(
; CHECK-NEXT: add i32 %x, 1
; CHECK-NEXT: icmp ugt i32 %{{.*}}, 2
define void @range(i32 %x) {
  switch i32 %x, label %out [ i32 0, label %a
                              i32 -1, label %a
                              i32 1, label %a ]
a:
  call i32 @putchar(i32 99)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @conditions(
; CHECK: select i1 %negative, i1 true, i1
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: ret void
define void @conditions(i32 %x) {
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %out, label %second
second:
  %small = icmp slt i32 %x, 4
  br i1 %small, label %a, label %out
a:
  call i32 @putchar(i32 100)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @division_stays_guarded(
; CHECK: br i1 %zero
; CHECK: udiv
define void @division_stays_guarded(i32 %x) {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %out, label %second
second:
  %part = udiv i32 8, %x
  %small = icmp ult i32 %part, 2
  br i1 %small, label %a, label %out
a:
  call i32 @putchar(i32 101)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @main(
; CHECK: call void @exit(i32 3)
; CHECK-NEXT: unreachable
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -2, %entry ], [ %next, %loop ]
  call void @cases(i32 %i)
  call void @range(i32 %i)
  call void @conditions(i32 %i)
  call void @division_stays_guarded(i32 %i)
  call i32 @putchar(i32 10)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 11
  br i1 %done, label %out, label %loop
out:
  call void @exit(i32 3)
  ret i32 0
}
