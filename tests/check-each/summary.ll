; RUN: lapidary opt %s --passes=instcombine --check-each --disable-output 2>&1 | FileCheck %s
; CHECK: check-each: judged 1 of 3 changed functions; could not judge 2 (1 out of steps, 1 undefined on every input)

define i32 @judged(i32 %x) {
  %y = add i32 %x, 0
  ret i32 %y
}

define i32 @unchanged(i32 %x) {
  ret i32 %x
}

define i32 @undefined(i32 %x) {
  %y = add i32 %x, 0
  store i32 %y, ptr null
  ret i32 %y
}

define void @endless(i32 %x) {
  %y = add i32 %x, 0
  br label %loop
loop:
  br label %loop
}
