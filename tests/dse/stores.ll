; PASSES: dse

declare void @unknown()
declare void @may_throw() memory(none) willreturn
declare void @use(ptr captures(none))
declare i32 @setjmp(ptr) returns_twice
declare void @free(ptr)
declare noalias ptr @calloc(i64, i64)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @on_both_paths(
; CHECK-NOT: store i32 1
define void @on_both_paths(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 2, ptr %p
  ret void
b:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @on_one_path(
; CHECK: store i32 1
define void @on_one_path(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 2, ptr %p
  br label %b
b:
  ret void
}

; CHECK-LABEL: @in_halves(
; CHECK-NOT: store i64
define void @in_halves(ptr %p) {
  store i64 1, ptr %p
  %upper = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %upper
  store i32 3, ptr %p
  ret void
}

; CHECK-LABEL: @in_part(
; CHECK: store i64
define void @in_part(ptr %p) {
  store i64 1, ptr %p
  store i32 3, ptr %p
  ret void
}

; CHECK-LABEL: @seen_by_a_handler(
; CHECK: store i32 1, ptr %p
; CHECK-NOT: store i32 1
define void @seen_by_a_handler(ptr %p, ptr noalias dead_on_unwind %result) {
  store i32 1, ptr %p
  store i32 1, ptr %result
  call void @may_throw()
  store i32 2, ptr %p
  store i32 2, ptr %result
  ret void
}

; CHECK-LABEL: @before_the_end(
; CHECK-NOT: store
define void @before_the_end(ptr %p) {
  %a = alloca i32
  %b = alloca i32
  call void @use(ptr %a)
  call void @use(ptr %b)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 1, ptr %b
  %field = getelementptr i8, ptr %p, i64 8
  store i32 1, ptr %field
  call void @free(ptr %p)
  ret void
}

; The next iteration reads, under another name, what this one stored.
; CHECK-LABEL: @read_by_the_next_iteration(
; CHECK: store i32 %v
define i32 @read_by_the_next_iteration() {
entry:
  %array = alloca [9 x i32]
  call void @use(ptr %array)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %at = getelementptr i32, ptr %array, i64 %i
  %after = getelementptr i32, ptr %array, i64 %next
  %v = load i32, ptr %at
  store i32 %v, ptr %after
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; The store after the loop overwrites only the last element.
; CHECK-LABEL: @every_element(
; CHECK: store i32 1
define void @every_element(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  store i32 2, ptr %at
  ret void
}

; CHECK-LABEL: @put_back(
; CHECK-NOT: store i32 %v, ptr %p
; CHECK: store i32 %w, ptr %q
define void @put_back(ptr noalias %p, ptr %q) {
  %v = load i32, ptr %p
  %w = load i32, ptr %q
  call void @unknown()
  store i32 %v, ptr %p
  store i32 %w, ptr %q
  ret void
}

; CHECK-LABEL: @zero_already(
; CHECK-NOT: store
define ptr @zero_already() {
  %p = call ptr @calloc(i64 1, i64 8)
  store i32 0, ptr %p
  ret ptr %p
}

; CHECK-LABEL: @ordered(
; CHECK: store volatile i32 1
; CHECK: store i32 2
; CHECK: store atomic
define void @ordered(ptr %p, ptr noalias %flag) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  store atomic i32 1, ptr %flag release, align 4
  store i32 3, ptr %p
  ret void
}

; CHECK-LABEL: @jumped_back_to(
; CHECK: store i32 1
define i32 @jumped_back_to(ptr %buffer) {
  %p = call ptr @calloc(i64 1, i64 4)
  call i32 @setjmp(ptr %buffer)
  %v = load i32, ptr %p
  store i32 1, ptr %p
  call void @unknown()
  ret i32 %v
}
