; RUN: lapidary opt %s --passes='print<ranges>,print<branch-probability>' -disable-output 2>&1 | FileCheck %s

declare void @abort()

; CHECK: ranges of 'f':
; CHECK-NEXT: %byte: 0..=255
; CHECK-NEXT: %i: 0..=99
; CHECK-NEXT: %difference: -255..=99
; CHECK-NEXT: %next: 1..=100
; CHECK: branch-probability of 'f':
; CHECK-NEXT: %entry to %fail: 0.0%
; CHECK-NEXT: %entry to %loop: 100.0%
; CHECK-NEXT: %fail is cold
; CHECK-NEXT: %loop to %loop: 97.0%
; CHECK-NEXT: %loop to %out: 3.0%
define void @f(i8 %x, i1 %bad) {
entry:
  %byte = zext i8 %x to i32
  br i1 %bad, label %fail, label %loop
fail:
  call void @abort()
  unreachable
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %difference = sub i32 %i, %byte
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %out
out:
  ret void
}
