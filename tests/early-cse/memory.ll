; PASSES: early-cse

declare void @use(...)
declare void @may_throw() memory(none)
declare i32 @copies(ptr byval(i32)) nounwind willreturn memory(none)
@global = global i32 0
@same = alias i32, ptr @global

; CHECK-LABEL: @past_other_bytes(
; CHECK: ret i32 %x
define i32 @past_other_bytes(ptr %p, i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %next
  store i32 0, ptr %slot
  %y = load i32, ptr %p
  ret i32 %y
}

; CHECK-LABEL: @may_have_changed(
; CHECK: @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g)
define void @may_have_changed(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %b = load i32, ptr %p
  %before = getelementptr i8, ptr %p, i64 -1
  store i16 0, ptr %before
  %c = load i32, ptr %p
  fence acquire
  %d = load i32, ptr %p
  %e = load volatile i32, ptr %p
  store <vscale x 4 x i8> zeroinitializer, ptr %before
  %f = load i32, ptr %p
  store i32 1, ptr @global
  store i32 2, ptr @same
  %g = load i32, ptr @global
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g)
  ret void
}

; CHECK-LABEL: @written_on_the_way_round(
; CHECK: %x = load i32, ptr %p
define void @written_on_the_way_round(ptr %p) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %x = load i32, ptr %p
  %next = add i32 %x, 1
  store i32 %next, ptr %p
  br label %loop
}

; CHECK-LABEL: @keeps_common_notes(
; CHECK-NEXT: %a = load i8, ptr %p, align 1, !noundef !{{[0-9]+$}}
; CHECK-NEXT: @use(i8 %a, i8 %a)
define void @keeps_common_notes(ptr %p) {
  %a = load i8, ptr %p, align 1, !range !{i8 0, i8 2}, !noundef !0
  %b = load i8, ptr %p, align 1, !noundef !0
  call void (...) @use(i8 %a, i8 %b)
  ret void
}

; CHECK-LABEL: @idle_stores(
; CHECK-NOT: store
; CHECK: store i32 2, ptr %p
; CHECK-NEXT: ret void
define void @idle_stores(ptr %p) {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @stores_that_can_be_seen(
; CHECK: store i32 1
; CHECK: store i32 2
; CHECK: store i32 3
; CHECK: store i32 4
; CHECK: store i32 5
; CHECK: store i16 6
; CHECK: store volatile i16 6
define void @stores_that_can_be_seen(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %a = load i32, ptr %q
  store i32 2, ptr %p
  call void @may_throw()
  store i32 3, ptr %p
  %b = call i32 @copies(ptr byval(i32) %p)
  store i32 4, ptr %p
  %c = call i32 @copies(ptr byval(i32) %p)
  store i32 5, ptr %p
  store i16 6, ptr %p
  store volatile i16 6, ptr %p
  call void (...) @use(i32 %a, i32 %b, i32 %c)
  ret void
}

!0 = !{}
