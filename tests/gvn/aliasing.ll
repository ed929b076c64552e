; PASSES: gvn
; Each function stores 1, writes somewhere else, and reads back.

@g = global i32 0
@h = global i32 0
@other_name = alias i32, ptr @g
declare void @unknown()
declare void @keep(ptr)
declare void @keep_for_reading(ptr captures(address, read_provenance) readonly)
declare void @only_arguments(ptr) memory(argmem: readwrite)
declare i32 @setjmp(ptr) returns_twice
declare noalias ptr @malloc(i64)
declare void @llvm.experimental.noalias.scope.decl(metadata)

; CHECK-LABEL: @globals(
; CHECK: ret i32 1
define i32 @globals() {
  store i32 1, ptr @g
  store i32 2, ptr @h
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @through_an_alias(
; CHECK: ret i32 %v
define i32 @through_an_alias() {
  store i32 1, ptr @g
  store i32 2, ptr @other_name
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @restricted(
; CHECK: ret i32 1
define i32 @restricted(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  call void @unknown()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @neighbours(
; CHECK: ret i32 1
define i32 @neighbours(ptr %p, i32 %i) {
  %j = add nsw i32 %i, 1
  %wide.i = sext i32 %i to i64
  %wide.j = sext i32 %j to i64
  %a = getelementptr i32, ptr %p, i64 %wide.i
  %b = getelementptr i32, ptr %p, i64 %wide.j
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; With i = 255 both are element 0 of %p.
; CHECK-LABEL: @index_that_wraps(
; CHECK: ret i32 %v
define i32 @index_that_wraps(ptr %p, i8 %i) {
  %j = add i8 %i, 1
  %wide.i = zext i8 %i to i64
  %wide.j = zext i8 %j to i64
  %before = getelementptr i32, ptr %p, i64 -255
  %a = getelementptr i32, ptr %before, i64 %wide.i
  %b = getelementptr i32, ptr %p, i64 %wide.j
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @fields_of_any_elements(
; CHECK: ret i32 1
define i32 @fields_of_any_elements(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds {i32, i32, i32}, ptr %p, i64 %i, i32 0
  %b = getelementptr inbounds {i32, i32, i32}, ptr %p, i64 %j, i32 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; Multiples of 12 that may wrap reach every multiple of 4.
; CHECK-LABEL: @stride_that_wraps(
; CHECK: ret i32 %v
define i32 @stride_that_wraps(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr {i32, i32, i32}, ptr %p, i64 %i, i32 0
  %b = getelementptr {i32, i32, i32}, ptr %p, i64 %j, i32 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @past_a_bounded_index(
; CHECK: ret i32 1
define i32 @past_a_bounded_index(ptr %p, i8 %i) {
  %wide = zext i8 %i to i64
  %a = getelementptr i8, ptr %p, i64 256
  %b = getelementptr i8, ptr %p, i64 %wide
  store i32 1, ptr %a
  store i8 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @either_of_two_others(
; CHECK: ret i32 1
define i32 @either_of_two_others(i1 %c) {
  %slot = alloca i32
  %either = select i1 %c, ptr %slot, ptr @h
  store i32 1, ptr @g
  store i32 2, ptr %either
  %v = load i32, ptr @g
  ret i32 %v
}

; A string's characters are on the heap, or in the string itself after its length.
; CHECK-LABEL: @either_further_on_or_elsewhere(
; CHECK: add i32 1, %w
define i32 @either_further_on_or_elsewhere(ptr %p, i1 %c) {
  %heap = call ptr @malloc(i64 64)
  %inline = getelementptr i8, ptr %p, i64 4
  %either = select i1 %c, ptr %heap, ptr %inline
  store i32 1, ptr %p
  store i32 1, ptr %inline
  store i32 2, ptr %either
  %v = load i32, ptr %p
  %w = load i32, ptr %inline
  %sum = add i32 %v, %w
  ret i32 %sum
}

; CHECK-LABEL: @before_and_after_escaping(
; CHECK: add i32 1, %late
define i32 @before_and_after_escaping() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @unknown()
  %early = load i32, ptr %slot
  call void @keep(ptr %slot)
  store i32 1, ptr %slot
  call void @unknown()
  %late = load i32, ptr %slot
  %sum = add i32 %early, %late
  ret i32 %sum
}

; CHECK-LABEL: @escaped_in_the_last_iteration(
; CHECK: ret i32 %v
define i32 @escaped_in_the_last_iteration(i1 %c) {
  %slot = alloca i32
  br label %loop
loop:
  store i32 1, ptr %slot
  call void @unknown()
  %v = load i32, ptr %slot
  call void @keep(ptr %slot)
  br i1 %c, label %loop, label %done
done:
  ret i32 %v
}

; CHECK-LABEL: @lent_for_reading(
; CHECK: ret i32 1
define i32 @lent_for_reading() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @keep_for_reading(ptr %slot)
  call void @unknown()
  %v = load i32, ptr %slot
  ret i32 %v
}

; CHECK-LABEL: @call_on_its_arguments(
; CHECK: ret i32 1
define i32 @call_on_its_arguments() {
  store i32 1, ptr @g
  call void @only_arguments(ptr @h)
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @second_return(
; CHECK: ret i32 %v
define i32 @second_return(ptr %buffer) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  call i32 @setjmp(ptr %buffer)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @acquire(
; CHECK: ret i32 %v
define i32 @acquire() {
  store i32 1, ptr @g
  load atomic i32, ptr @h acquire, align 4
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @volatile(
; CHECK: ret i32 %v
define i32 @volatile() {
  store i32 1, ptr @g
  %v = load volatile i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @assembly(
; CHECK: ret i32 %v
define i32 @assembly() {
  store i32 1, ptr @g
  call void asm sideeffect "", "~{memory}"()
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @types(
; CHECK: %by.char = load
; CHECK: %by.int = load
; CHECK: add i32 1, %by.char
define i32 @types(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store float 2.0, ptr %q, !tbaa !12
  store i32 2, ptr %q, !tbaa !11
  %apart = load i32, ptr %p, !tbaa !10
  store i8 2, ptr %q, !tbaa !13
  %by.char = load i32, ptr %p, !tbaa !10
  store i32 2, ptr %q, !tbaa !14
  %by.int = load i32, ptr %p, !tbaa !10
  %sum = add i32 %apart, %by.char
  %all = add i32 %sum, %by.int
  ret i32 %all
}

; CHECK-LABEL: @scopes(
; CHECK: ret i32 1
define i32 @scopes(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !22
  %v = load i32, ptr %p, !alias.scope !22
  ret i32 %v
}

; The store of one iteration may hit what the next one reads.
; CHECK-LABEL: @scope_of_one_iteration(
; CHECK: ret i32 %v
define i32 @scope_of_one_iteration(ptr %p, ptr %q, i1 %c, i1 %d) {
  store i32 1, ptr %p
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !22)
  br i1 %c, label %write, label %read
write:
  store i32 2, ptr %q, !noalias !22
  br label %loop
read:
  %v = load i32, ptr %p, !alias.scope !22
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!4, !2, i64 0}
!11 = !{!4, !2, i64 4}
!12 = !{!3, !3, i64 0}
!13 = !{!1, !1, i64 0}
!14 = !{!2, !2, i64 0}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = !{!21}
