; PASSES: gvn

@kept = global ptr null

declare i32 @setjmp(ptr) returns_twice
declare void @poke()

; No edge leads from the escape back to the load, but a `longjmp` does.
; CHECK-LABEL: @escapes_before_the_second_return(
; CHECK: ret i32 %v
define i32 @escapes_before_the_second_return(ptr %buffer) {
  %x = alloca i32
  call i32 @setjmp(ptr %buffer)
  store i32 1, ptr %x
  call void @poke()
  %v = load i32, ptr %x
  store ptr %x, ptr @kept
  call void @poke()
  ret i32 %v
}
