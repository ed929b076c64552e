; PASSES: heap-to-stack

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)
declare void @use(ptr captures(none)) nofree
declare void @may_free(ptr captures(none))
declare void @keep(ptr) nofree

; CHECK-LABEL: @small(
; CHECK-NEXT: %p = alloca [32 x i8], align 16
; CHECK-NEXT: memset
; CHECK-NEXT: {{^}}  call void @use(ptr %p)
; CHECK-NEXT: ret
define void @small() norecurse {
  %p = call ptr @calloc(i64 4, i64 8)
  tail call void @use(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @refused(
; CHECK-NOT: alloca
define ptr @refused(i64 %n, ptr %other, i1 %c) norecurse {
  %large = call ptr @malloc(i64 33)
  %unknown = call ptr @malloc(i64 %n)
  %kept = call ptr @malloc(i64 8)
  call void @keep(ptr %kept)
  %handed = call ptr @malloc(i64 8)
  call void @may_free(ptr %handed)
  %perhaps.freed = call ptr @malloc(i64 8)
  %either = select i1 %c, ptr %perhaps.freed, ptr %other
  call void @free(ptr %either)
  %returned = call ptr @malloc(i64 8)
  ret ptr %returned
}

; CHECK-LABEL: @one_slot_for_all_iterations(
; CHECK-NEXT: alloca
; CHECK-NOT: malloc
define void @one_slot_for_all_iterations(i1 %c) norecurse {
  br label %loop
loop:
  %p = call ptr @malloc(i64 8)
  call void @use(ptr %p)
  call void @free(ptr %p)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @survives_its_iteration(
; CHECK-NOT: alloca
define void @survives_its_iteration(i1 %c) norecurse {
entry:
  br label %loop
loop:
  %last = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @malloc(i64 8)
  call void @use(ptr %p)
  call void @use(ptr %last)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @recursive(
; CHECK-NOT: alloca
define void @recursive() {
  %p = call ptr @malloc(i64 8)
  call void @use(ptr %p)
  call void @free(ptr %p)
  call void @recursive()
  ret void
}
