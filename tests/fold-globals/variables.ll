; PASSES: fold-globals

; CHECK-NOT: @unread =
@unread = internal global i32 0
; CHECK: @unwritten = internal constant [2 x i32]
@unwritten = internal global [2 x i32] [i32 1, i32 2]
; CHECK: @same = internal constant i32 5
@same = internal global i32 5
; CHECK: @set_once = internal constant i32 7
@set_once = internal global i32 undef
; A load before the one store must still find the first value.
; CHECK: @flag = internal global i32 0
@flag = internal global i32 0
; One function uses it, but its value passes from call to call.
; CHECK: @calls = internal global i32 0
@calls = internal global i32 0
; The recursive call overwrites it between the store and the load.
; CHECK: @depth = internal global i32 0
@depth = internal global i32 0
; Another thread may call the same function while this one waits.
; CHECK: @shared = internal global i32 0
@shared = internal global i32 0
; CHECK-NOT: @scratch =
@scratch = internal global i32 0
; CHECK-NOT: @in_main =
@in_main = internal global i32 40
; CHECK: @exported = global i32 0
@exported = global i32 0
; CHECK: @pointed_to = internal global i32 0
@pointed_to = internal global i32 0
@pointer = global ptr @pointed_to
; CHECK: @watched = internal global i32 0
@watched = internal global i32 0

define void @set() {
  store i32 1, ptr @unread
  store i32 5, ptr @same
  store i32 7, ptr @set_once
  store i32 1, ptr @flag
  store i32 1, ptr @exported
  store i32 1, ptr @pointed_to
  store volatile i32 1, ptr @watched
  ret void
}

define i32 @get(i64 %i) {
  %at = getelementptr i32, ptr @unwritten, i64 %i
  %a = load i32, ptr %at
  %b = load i32, ptr @same
  %c = load i32, ptr @set_once
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

define i32 @count() norecurse {
  %v = load i32, ptr @calls
  %next = add i32 %v, 1
  store i32 %next, ptr @calls
  ret i32 %next
}

define i32 @descend(i32 %n) {
  store i32 %n, ptr @depth
  %done = icmp eq i32 %n, 0
  br i1 %done, label %out, label %deeper
deeper:
  call i32 @descend(i32 0)
  br label %out
out:
  %v = load i32, ptr @depth
  ret i32 %v
}

define i32 @wait(i32 %x) norecurse {
  store i32 %x, ptr @shared
  fence seq_cst
  %v = load i32, ptr @shared
  ret i32 %v
}

; CHECK-LABEL: @temporary(
; CHECK-NEXT: ret i32 %x
define i32 @temporary(i32 %x) norecurse {
  store i32 %x, ptr @scratch
  %v = load i32, ptr @scratch
  ret i32 %v
}

define i32 @main() norecurse {
  %early = load i32, ptr @flag
  call void @set()
  %start = load i32, ptr @in_main
  store i32 0, ptr @in_main
  %a = call i32 @get(i64 1)
  call i32 @count()
  %b = call i32 @count()
  %c = call i32 @descend(i32 9)
  %s1 = add i32 %early, %start
  %s2 = add i32 %s1, %a
  %s3 = add i32 %s2, %b
  %s4 = add i32 %s3, %c
  %wrong = sub i32 %s4, 56
  ret i32 %wrong
}
