; PASSES: dce

declare i32 @harmless() nounwind willreturn memory(read)
declare i32 @may_spin() nounwind memory(none)
declare i32 @may_throw() willreturn memory(none)
declare i32 @may_write() nounwind willreturn

; CHECK-LABEL: @goes(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %loop
; CHECK: loop:
; CHECK-NEXT: br i1 %c
; CHECK-NOT: never
; CHECK: ret void
define void @goes(i1 %c, ptr %p, i32 %n) {
entry:
  %slot = alloca i32
  %read = load i32, ptr %p
  %quotient = sdiv i32 %read, %n
  %called = call i32 @harmless()
  br label %loop
loop:
  %i = phi i32 [ %quotient, %entry ], [ %next, %loop ], [ %own, %never ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %done
never:
  %own = add i32 %own, 1
  br i1 %c, label %never, label %loop
done:
  ret void
}

; CHECK-LABEL: @stays(
; CHECK-NEXT: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: atomicrmw
; CHECK-NEXT: va_arg
; CHECK-NEXT: @may_spin
; CHECK-NEXT: @may_throw
; CHECK-NEXT: @may_write
; CHECK-NEXT: @harmless() [ "deopt"() ]
; CHECK-NEXT: asm sideeffect
; CHECK-NEXT: @llvm.assume
define void @stays(ptr %p, i1 %c) {
  load volatile i32, ptr %p
  load atomic i32, ptr %p acquire, align 4
  atomicrmw add ptr %p, i32 0 monotonic
  va_arg ptr %p, i32
  call i32 @may_spin()
  call i32 @may_throw()
  call i32 @may_write()
  call i32 @harmless() [ "deopt"() ]
  call i32 asm sideeffect "", "=r"() nounwind willreturn memory(none)
  call void @llvm.assume(i1 %c)
  ret void
}

; CHECK-LABEL: @address_is_taken(
; CHECK: never:
; CHECK-NEXT: unreachable
define ptr @address_is_taken() {
  ret ptr blockaddress(@address_is_taken, %never)
never:
  call i32 @may_write()
  br label %never
}
