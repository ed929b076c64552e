; PASSES: dse

declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPv(ptr) nobuiltin
declare ptr @grab(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="pool"
declare void @drop(ptr allocptr) allockind("free") "alloc-family"="pool"
declare i32 @personality(...)

; CHECK-LABEL: @written_and_freed(
; CHECK-NEXT: ret i1 false
define i1 @written_and_freed(i64 %i) {
  %inner = call ptr @grab(i64 8)
  %p = call ptr @malloc(i64 64)
  %failed = icmp eq ptr %p, null
  %at = getelementptr ptr, ptr %p, i64 %i
  store ptr %inner, ptr %at
  call void @free(ptr %p)
  call void @drop(ptr %inner)
  ret i1 %failed
}

; CHECK-LABEL: @new_expression(
; CHECK-NOT: @_Z
define void @new_expression() personality ptr @personality {
  %p = invoke ptr @_Znwm(i64 4) builtin to label %made unwind label %failed
made:
  call void @_ZdlPv(ptr %p) builtin
  ret void
failed:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @operator_called_by_name(
; CHECK: @_Znwm
define void @operator_called_by_name() {
  %p = call ptr @_Znwm(i64 4)
  call void @_ZdlPv(ptr %p)
  ret void
}

; CHECK-LABEL: @another_allocator(
; CHECK: @malloc
define void @another_allocator() {
  %p = call ptr @malloc(i64 4)
  call void @drop(ptr %p)
  ret void
}

; CHECK-LABEL: @too_large_to_succeed(
; CHECK: ret i1 %failed
define i1 @too_large_to_succeed() {
  %p = call ptr @malloc(i64 -1)
  %failed = icmp eq ptr %p, null
  ret i1 %failed
}

; CHECK-LABEL: @written_as_volatile(
; CHECK: store volatile
define void @written_as_volatile() {
  %p = alloca i32
  store volatile i32 1, ptr %p
  ret void
}
