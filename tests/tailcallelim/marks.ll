; PASSES: tailcallelim

declare void @work()
declare void @take(ptr)
declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: @until_the_address_is_out(
; CHECK: tail call void @work()
; CHECK: {{^ *}}call void @take(
; CHECK-NEXT: {{^ *}}call void @work()
define void @until_the_address_is_out() {
  %slot = alloca [2 x i32]
  store i32 0, ptr %slot
  call void @work()
  %p = getelementptr i32, ptr %slot, i64 1
  call void @take(ptr %p)
  call void @work()
  ret void
}

; CHECK-LABEL: @out_since_the_last_trip(
; CHECK: {{^ *}}call void @work()
define void @out_since_the_last_trip(ptr %out) {
  %slot = alloca i32
  br label %loop
loop:
  call void @work()
  store ptr %slot, ptr %out
  br label %loop
}

; CHECK-LABEL: @parameter_in_the_frame(
; CHECK-NEXT: {{^ *}}call void @take(
define void @parameter_in_the_frame(ptr byval(i32) %p) {
  call void @take(ptr %p)
  ret void
}

; CHECK-LABEL: @frame_is_entered_again(
; CHECK-NOT: tail
; CHECK: ret void
define void @frame_is_entered_again(ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  call void @work()
  ret void
}

; CHECK-LABEL: @other_marks_stay(
; CHECK-NEXT: notail call
; CHECK-NEXT: musttail call
define void @other_marks_stay() {
  notail call void @work()
  musttail call void @work()
  ret void
}

; CHECK-LABEL: @turned_off(
; CHECK-NEXT: {{^ *}}call void @work()
define void @turned_off() "disable-tail-calls"="true" {
  call void @work()
  ret void
}

; CHECK-LABEL: @arguments_are_in_the_frame(
; CHECK: {{^ *}}call void @take(
define void @arguments_are_in_the_frame(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  call void @take(ptr %list)
  ret void
}
