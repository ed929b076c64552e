; PASSES: switch-to-table,simplifycfg

target datalayout = "e-n8:16:32:64"

; CHECK: @switch.table.holes.1 = private unnamed_addr constant [5 x i32] [i32 70, i32 40, i32 9, i32 90, i32 10]
@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@own = thread_local global i32 0
declare i32 @printf(ptr, ...)

; CHECK-LABEL: @holes(
; CHECK-NOT: switch i
; CHECK: load i32
define i32 @holes(i32 %x) {
entry:
  switch i32 %x, label %out [ i32 -1, label %a
                              i32 0, label %b
                              i32 2, label %c
                              i32 3, label %d ]
a:
  br label %out
b:
  br label %out
c:
  br label %out
d:
  br label %out
out:
  %y = phi i32 [ 9, %entry ], [ 70, %a ], [ 40, %b ], [ 90, %c ], [ 10, %d ]
  ret i32 %y
}

; The cases fill the type, so there is nothing to check.
; CHECK-LABEL: @linear_and_packed(
; CHECK-NOT: br
; CHECK-NOT: load
; CHECK: ret
define i32 @linear_and_packed(i2 %x) {
entry:
  switch i2 %x, label %never [ i2 -2, label %a
                               i2 -1, label %b
                               i2 0, label %c
                               i2 1, label %out ]
never:
  ret i32 0
a:
  br label %out
b:
  br label %out
c:
  br label %out
out:
  %y = phi i32 [ 10, %a ], [ 7, %b ], [ 4, %c ], [ 1, %entry ]
  %z = phi i8 [ 3, %a ], [ 100, %b ], [ 8, %c ], [ 5, %entry ]
  %wide = zext i8 %z to i32
  %product = mul i32 %y, %wide
  ret i32 %product
}

; CHECK-LABEL: @address_differs_by_thread(
; CHECK: switch i32
define ptr @address_differs_by_thread(i32 %x) {
entry:
  switch i32 %x, label %out [ i32 0, label %a
                              i32 1, label %b
                              i32 2, label %a ]
a:
  br label %out
b:
  br label %out
out:
  %y = phi ptr [ null, %entry ], [ @own, %a ], [ @format, %b ]
  ret ptr %y
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -3, %entry ], [ %next, %loop ]
  %a = call i32 @holes(i32 %i)
  %low = trunc i32 %i to i2
  %b = call i32 @linear_and_packed(i2 %low)
  call i32 (ptr, ...) @printf(ptr @format, i32 %i, i32 %a, i32 %b, i32 0)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 6
  br i1 %done, label %out, label %loop
out:
  ret i32 0
}
