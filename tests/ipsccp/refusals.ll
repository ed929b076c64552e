; PASSES: ipsccp

@pointer = global ptr @address_taken
@copied = internal global i32 1
@escapes = internal global i32 1
@punned = internal global i32 256
@volatile = internal global i32 1
@exported = global i32 1
@written_unseen = internal global i32 1
@in_section = internal global i32 1, section "found_by_bounds"
@per_thread = thread_local global [2 x i32] zeroinitializer
@published = internal global ptr undef

declare void @use(...)

; CHECK-LABEL: @address_taken(
; CHECK-NEXT: ret i32 %x
define internal i32 @address_taken(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @public(
; CHECK-NEXT: ret i32 %x
define i32 @public(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @called_as_other_type(
; CHECK-NEXT: ret i32 %x
define internal i32 @called_as_other_type(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @called_by_optnone(
; CHECK-NEXT: ret i32 %x
define internal i32 @called_by_optnone(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @by_value(
; CHECK-NEXT: store i32 2, ptr %copy
define internal void @by_value(ptr byval(i32) %copy, i32 %x) {
  store i32 %x, ptr %copy
  ret void
}

; CHECK-LABEL: @untouched(
; CHECK-NEXT: call i32 @called_by_optnone(i32 %x)
define internal i32 @untouched(i32 %x) noinline optnone {
  call i32 @called_by_optnone(i32 %x)
  store i32 2, ptr @written_unseen
  ret i32 1
}

define weak i32 @weak() {
  ret i32 1
}

define linkonce_odr i32 @one_of_many() {
  ret i32 1
}

define internal i32 @naked() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

define internal i32 @constant() {
  call void (...) @use()
  ret i32 1
}

; CHECK-LABEL: @must_tail(
; CHECK-NEXT: %x = musttail call i32 @constant()
; CHECK-NEXT: ret i32 %x
define i32 @must_tail() {
  %x = musttail call i32 @constant()
  ret i32 %x
}

; A block whose address is taken stays, even if it cannot run.
; CHECK-LABEL: @labelled(
; CHECK: dead:
define ptr @labelled() {
  %one = call i32 @constant()
  %never = icmp eq i32 %one, 0
  br i1 %never, label %dead, label %live
dead:
  br label %live
live:
  ret ptr blockaddress(@labelled, %dead)
}

define void @publish() {
  %second = getelementptr i32, ptr @per_thread, i64 1
  store ptr %second, ptr @published
  ret void
}

; CHECK-LABEL: @on_another_thread(
; CHECK-NEXT: %theirs = load ptr, ptr @published
define ptr @on_another_thread() {
  %theirs = load ptr, ptr @published
  ret ptr %theirs
}

; CHECK-LABEL: @caller(
; CHECK: @use(i32 %a, i32 %b, i32 %c, i32 %d, ptr @escapes)
; CHECK: @use(i32 %e, i8 %f, i32 %g, i32 %h, i32 %i, i32 %j)
define void @caller() {
  call i32 @address_taken(i32 1)
  call i32 @public(i32 1)
  call i32 @called_as_other_type(i32 1)
  call void @called_as_other_type(i32 2)
  call i32 @called_by_optnone(i32 1)
  call void @by_value(ptr byval(i32) @copied, i32 2)
  %a = call i32 @untouched(i32 2)
  %b = call i32 @weak()
  %c = call i32 @one_of_many()
  %naked = call i32 @naked()
  %flag = icmp eq i32 %naked, 0
  %d = select i1 %flag, i32 %naked, i32 1
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, ptr @escapes)
  %e = load i32, ptr @escapes
  %f = load i8, ptr @punned
  %g = load volatile i32, ptr @volatile
  %h = load i32, ptr @exported
  %i = load i32, ptr @written_unseen
  %j = load i32, ptr @in_section
  call void (...) @use(i32 %e, i8 %f, i32 %g, i32 %h, i32 %i, i32 %j)
  ret void
}
