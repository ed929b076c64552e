; PASSES: mem2reg

; CHECK-LABEL: @sum_to(
; CHECK-NOT: alloca
; CHECK: loop:
; CHECK-NEXT: phi i32
; CHECK-NEXT: phi i32
; CHECK-NOT: {{phi|load|store}}
; CHECK: ret i32 %more
define i32 @sum_to(i32 %n) {
entry:
  %i = alloca i32
  %sum = alloca i32
  %scratch = alloca i32
  store i32 0, ptr %i
  store i32 0, ptr %sum
  br label %loop
loop:
  %index = load i32, ptr %i
  store i32 %index, ptr %scratch
  %term = load i32, ptr %scratch
  %old = load i32, ptr %sum
  %more = add i32 %old, %term
  store i32 %more, ptr %sum
  %next = add i32 %index, 1
  store i32 %next, ptr %i
  %again = icmp ule i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %result = load i32, ptr %sum
  ret i32 %result
}

; One write, which a read in the same block sees on the next trip.
; CHECK-LABEL: @read_before_write(
; CHECK: %last = phi i32
define i32 @read_before_write() {
entry:
  %last = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %seen = load i32, ptr %last
  store i32 %i, ptr %last
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 5
  br i1 %again, label %loop, label %done
done:
  ret i32 %seen
}

; CHECK-LABEL: @slot_holds_slot(
; CHECK-NEXT: ret i32 7
define i32 @slot_holds_slot() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 7, ptr %q
  %y = load i32, ptr %x
  ret i32 %y
}

; CHECK-LABEL: @new_lifetime(
; CHECK-NEXT: ret i32 undef
define i32 @new_lifetime() {
  %x = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 7, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  call void @llvm.lifetime.start.p0(ptr %x)
  %y = load i32, ptr %x
  ret i32 %y
}

; Both edges of the switch need an entry, and so does the block that never runs.
; CHECK-LABEL: @every_edge(
; CHECK: %x = phi i32
; CHECK-NEXT: ret i32 %x
define i32 @every_edge(i32 %way) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  switch i32 %way, label %other [ i32 0, label %join  i32 1, label %join ]
other:
  store i32 2, ptr %x
  br label %join
never:
  %lost = load i32, ptr %x
  store i32 %lost, ptr %x
  br label %join
join:
  %y = load i32, ptr %x
  ret i32 %y
}

define i32 @main() {
  %sum = call i32 @sum_to(i32 10)
  %last = call i32 @read_before_write()
  %way = call i32 @every_edge(i32 9)
  %part = add i32 %sum, %last
  %all = add i32 %part, %way
  ret i32 %all
}
