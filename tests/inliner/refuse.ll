; PASSES: inliner<threshold=250>

declare void @work()
declare void @unique() noduplicate
declare i32 @setjmp(ptr) returns_twice
declare i32 @one_personality(...)
declare i32 @another_personality(...)

define weak void @replaceable() { ret void }
define void @unwanted() noinline { ret void }
define fastcc void @other_convention() { ret void }
define void @other_signature(i32 %x) { ret void }
define void @bundled() { ret void }
define void @other_features() "target-features"="+avx2" { ret void }
define void @sanitized() sanitize_address { ret void }
define void @strict() strictfp { ret void }
define void @uses_null() null_pointer_is_valid { ret void }
define void @collected() gc "shadow-stack" { ret void }
define void @foreign() personality ptr @another_personality { ret void }
define void @forks() returns_twice {
  call void asm sideeffect "", ""()
  ret void
}
define void @variadic(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
define void @jumps_back() {
  call i32 @setjmp(ptr null)
  ret void
}
define void @single() {
  call void @unique()
  ret void
}
define void @hands_over() {
  musttail call void @work()
  ret void
}
define ptr @labelled() {
  br label %here
here:
  ret ptr blockaddress(@labelled, %here)
}
define void @grows_stack(i32 %n) {
  alloca i8, i32 %n
  ret void
}
define void @large_frame() {
  alloca [5000 x i8]
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK-NEXT: @replaceable
; CHECK-NEXT: @unwanted
; CHECK-NEXT: @other_convention
; CHECK-NEXT: @other_signature
; CHECK-NEXT: @bundled
; CHECK-NEXT: @other_features
; CHECK-NEXT: @sanitized
; CHECK-NEXT: @strict
; CHECK-NEXT: @uses_null
; CHECK-NEXT: @collected
; CHECK-NEXT: @foreign
; CHECK-NEXT: @forks
; CHECK-NEXT: @variadic
; CHECK-NEXT: @jumps_back
; CHECK-NEXT: @single
; CHECK-NEXT: @hands_over
; CHECK-NEXT: @labelled
; CHECK-NEXT: @grows_stack
; CHECK-NEXT: @large_frame
; CHECK-NEXT: musttail call void @bundled
define void @caller() personality ptr @one_personality {
  call void @replaceable()
  call void @unwanted()
  call void @other_convention()
  call void @other_signature()
  call void @bundled() [ "deopt"() ]
  call void @other_features()
  call void @sanitized()
  call void @strict()
  call void @uses_null()
  call void @collected()
  call void @foreign()
  call void @forks()
  call void (ptr, ...) @variadic(ptr null)
  call void @jumps_back()
  call void @single()
  call void @hands_over()
  call ptr @labelled()
  call void @grows_stack(i32 1)
  call void @large_frame()
  musttail call void @bundled()
  ret void
}
