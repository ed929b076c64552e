; PASSES: gvn

define void @clobber(ptr %p) noinline {
  store i32 9, ptr %p
  ret void
}

; CHECK-LABEL: @both_arms(
; CHECK: phi i32 [ 1, %a ], [ %y, %b ]
; CHECK-NOT: load
define i32 @both_arms(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %join
b:
  %y = load i32, ptr %p
  call i32 (ptr, ...) @printf(ptr @format, i32 %y, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0) memory(inaccessiblemem: readwrite, argmem: read)
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @one_arm(
; CHECK: br i1 %c, label %a, label %[[EDGE:.*]]
; CHECK: [[EDGE]]:
; CHECK-NEXT: load i32, ptr %p
; CHECK: join:
; CHECK-NEXT: phi
; CHECK-NEXT: ret
define i32 @one_arm(ptr %p, i1 %c) {
  br i1 %c, label %a, label %join
a:
  store i32 1, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @chain_on_one_edge(
; CHECK: br i1 %c
; CHECK: load ptr
; CHECK-NEXT: getelementptr
; CHECK-NEXT: load i32
; CHECK-NEXT: br label %join
; CHECK-NOT: load i32, ptr %field
define i32 @chain_on_one_edge(ptr noalias %p, ptr %q, i1 %c) {
  br i1 %c, label %a, label %join
a:
  store ptr %q, ptr %p
  %known = getelementptr i8, ptr %q, i64 4
  store i32 5, ptr %known
  br label %join
join:
  %inner = load ptr, ptr %p
  %field = getelementptr i8, ptr %inner, i64 4
  %v = load i32, ptr %field
  ret i32 %v
}

; CHECK-LABEL: @translated(
; CHECK: phi i32 [ 1, %a ], [ 2, %b ]
define i32 @translated(ptr %p, i64 %i, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %first = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %first
  br label %join
b:
  %second = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %second
  br label %join
join:
  %index = phi i64 [ %i, %a ], [ 1, %b ]
  %at = getelementptr i32, ptr %p, i64 %index
  %v = load i32, ptr %at
  ret i32 %v
}

; CHECK-LABEL: @counter(
; CHECK: loop:
; CHECK-NOT: load
; CHECK: ret
define i32 @counter(ptr %p) {
  br label %loop
loop:
  %v = load i32, ptr %p
  %next = add i32 %v, 1
  store i32 %next, ptr %p
  %more = icmp ult i32 %next, 20
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; The store is to the element that the next iteration reads.
; CHECK-LABEL: @next_element(
; CHECK: phi i32 [ 3, %entry ], [ %w, %loop ]
define i32 @next_element(ptr %p) {
entry:
  store i32 3, ptr %p
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %after, %loop ]
  %v = load i32, ptr %at
  %after = getelementptr i32, ptr %at, i64 1
  %w = add i32 %v, %v
  store i32 %w, ptr %after
  %more = icmp ult i32 %w, 20
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; CHECK-LABEL: @changed_around_the_loop(
; CHECK: loop:
; CHECK-NEXT: load
define i32 @changed_around_the_loop(ptr %p) {
  store i32 1, ptr %p
  br label %loop
loop:
  %v = load i32, ptr %p
  call void @clobber(ptr %p)
  %more = icmp eq i32 %v, 1
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; The address is computed again after the join, so the edge needs its own.
; CHECK-LABEL: @late_address(
; CHECK: getelementptr inbounds i32, ptr %p, i64 %i
; CHECK: join:
; CHECK-NEXT: phi
; CHECK-NOT: load
; CHECK: ret
define i32 @late_address(ptr %p, i64 %i, i1 %c) {
  br i1 %c, label %a, label %join
a:
  %first = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %first
  br label %join
join:
  %again = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %again
  ret i32 %v
}

declare i32 @printf(ptr, ...)
@format = constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"

define i32 @main() {
  %p = alloca [8 x i32]
  %cell = alloca ptr
  store [8 x i32] [i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0], ptr %p
  store ptr %p, ptr %cell
  %a = call i32 @both_arms(ptr %p, i1 false)
  %b = call i32 @one_arm(ptr %p, i1 false)
  %c = call i32 @chain_on_one_edge(ptr %cell, ptr null, i1 false)
  %d = call i32 @translated(ptr %p, i64 3, i1 false)
  %e = call i32 @counter(ptr %p)
  %f = call i32 @next_element(ptr %p)
  %g = call i32 @changed_around_the_loop(ptr %p)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g)
  %h = call i32 @late_address(ptr %p, i64 5, i1 false)
  %i = call i32 @late_address(ptr %p, i64 6, i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i32 %h, i32 %i, i32 0, i32 0, i32 0, i32 0, i32 0)
  ret i32 0
}
