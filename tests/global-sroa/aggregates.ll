; PASSES: global-sroa
target datalayout = "e-i64:64"

; CHECK-NOT: @pair =
@pair = internal global { i32, i64 } { i32 1, i64 2 }, align 16
; CHECK: @indexed = internal global
@indexed = internal global [2 x i32] [i32 3, i32 4]
; CHECK: @overlapping = internal global
@overlapping = internal global [2 x i32] zeroinitializer
; CHECK: @mentioned = internal global
@mentioned = internal global [2 x i32] zeroinitializer
@holder = global ptr @mentioned
; CHECK: @exported = global
@exported = global [2 x i32] zeroinitializer
; CHECK: @pair.0 = internal global i32 1, align 16
; CHECK: @pair.1 = internal global i64 2, align 8

; CHECK: load i32, ptr @pair.0
; CHECK: store i64 5, ptr @pair.1
define i32 @main() {
  %a = load i32, ptr @pair, align 16
  store i64 5, ptr getelementptr (i8, ptr @pair, i64 8), align 8
  %at = getelementptr i32, ptr @indexed, i32 %a
  %b = load i32, ptr %at
  store i32 6, ptr @overlapping
  store i8 1, ptr getelementptr (i8, ptr @overlapping, i64 3)
  store i32 7, ptr @mentioned
  store i32 8, ptr @exported
  %wrong = sub i32 %b, 4
  ret i32 %wrong
}
