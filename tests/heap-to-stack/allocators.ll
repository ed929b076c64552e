; PASSES: heap-to-stack,dse

declare noalias ptr @duplicate(ptr, i64) allockind("alloc") allocsize(1) "alloc-family"="pool"
declare ptr @calloc(i64, i64)

; CHECK-LABEL: @filled_by_its_allocator(
; CHECK-NEXT: call ptr @duplicate
define i32 @filled_by_its_allocator(ptr %p) norecurse {
  %object = call ptr @duplicate(ptr %p, i64 4)
  %v = load i32, ptr %object
  ret i32 %v
}

; CHECK-LABEL: @size_overflows(
; CHECK: ret i1 %failed
define i1 @size_overflows() {
  %object = call ptr @calloc(i64 -1, i64 -1)
  %failed = icmp eq ptr %object, null
  ret i1 %failed
}
