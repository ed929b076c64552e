; PASSES: instcombine<verify-fixpoint>
target datalayout = "p1:16:16-p2:64:64-ni:2"

declare void @use(...)
@first = global i32 0, align 4
@second = global i32 0, align 4
@mergeable = unnamed_addr constant i32 0
@replaceable = weak global i32 0
@optional = extern_weak global i32, align 4
@alias = alias i32, ptr @first

; CHECK-LABEL: @offsets(
; CHECK-NEXT: %b = getelementptr inbounds i8, ptr %p, i64 12
; CHECK-NEXT: %c = getelementptr i8, ptr %p, i64 9
define void @offsets(ptr %p) {
  %a = getelementptr inbounds nuw i32, ptr %p, i64 2
  %b = getelementptr inbounds i16, ptr %a, i64 2
  %c = getelementptr i8, ptr %a, i64 1
  call void (...) @use(ptr %b, ptr %c)
  ret void
}

; CHECK-LABEL: @settled(
; CHECK-NEXT: %slot = alloca
; CHECK-NEXT: @use(i1 false, i1 false, i1 false, i1 true, i64 %n)
define void @settled(ptr nonnull %p, i64 %n) {
  %slot = alloca i32
  %a = icmp eq ptr @first, @second
  %b = icmp eq ptr %slot, null
  %c = icmp eq ptr %p, null
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %d = icmp ult ptr %p, %next
  %end = getelementptr i8, ptr %p, i64 %n
  %high = ptrtoint ptr %end to i64
  %low = ptrtoint ptr %p to i64
  %distance = sub i64 %high, %low
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d, i64 %distance)
  call void (...) @use(ptr %slot)
  ret void
}

; CHECK-LABEL: @unsettled(
; CHECK: @use(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %g, i1 %h)
define void @unsettled(ptr nonnull %p, ptr addrspace(1) %short) {
  %a = icmp eq ptr getelementptr (i32, ptr @first, i64 1), @second
  %b = icmp eq ptr @mergeable, @second
  %c = icmp eq ptr @replaceable, @second
  %d = icmp eq ptr @optional, null
  %e = icmp eq ptr @alias, @first
  %next = getelementptr i8, ptr %p, i64 1
  %f = icmp ult ptr %p, %next
  %g = icmp eq ptr %next, null
  %around = getelementptr i8, ptr addrspace(1) %short, i32 65536
  %h = icmp eq ptr addrspace(1) %around, %short
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %g, i1 %h)
  ret void
}

; CHECK-LABEL: @null_is_an_address(
; CHECK: @use(i1 %a)
define void @null_is_an_address(ptr dereferenceable(4) %p) null_pointer_is_valid {
  %a = icmp eq ptr %p, null
  call void (...) @use(i1 %a)
  ret void
}

; CHECK-LABEL: @provenance(
; CHECK: @use(ptr %back, ptr %either, i64 %unstable)
define void @provenance(ptr %p, ptr %q, i64 %n) {
  %number = ptrtoint ptr %p to i64
  %back = inttoptr i64 %number to ptr
  %same = icmp eq ptr %p, %q
  %either = select i1 %same, ptr %p, ptr %q
  %moving = inttoptr i64 %n to ptr addrspace(2)
  %unstable = ptrtoint ptr addrspace(2) %moving to i64
  call void (...) @use(ptr %back, ptr %either, i64 %unstable)
  ret void
}

; CHECK-LABEL: @loads_both(
; CHECK-NEXT: load i32, ptr @first, align 4{{$}}
; CHECK-NEXT: load i32, ptr @second, align 4{{$}}
; CHECK-NEXT: select i1 %c, i32
define i32 @loads_both(i1 %c) {
  %p = select i1 %c, ptr @first, ptr @second
  %x = load i32, ptr %p, align 4, !noundef !{}
  ret i32 %x
}

; CHECK-LABEL: @loads_one(
; CHECK: load i32, ptr %p
; CHECK: load volatile i32, ptr %q
; CHECK: load i64, ptr %q
; CHECK: load i32, ptr %q, align 8
define void @loads_one(i1 %c) {
  %p = select i1 %c, ptr @first, ptr @optional
  %w = load i32, ptr %p, align 4
  %q = select i1 %c, ptr @first, ptr @second
  %x = load volatile i32, ptr %q, align 4
  %y = load i64, ptr %q, align 4
  %z = load i32, ptr %q, align 8
  call void (...) @use(i32 %w, i32 %x, i64 %y, i32 %z)
  ret void
}

; CHECK-LABEL: @idle_writes(
; CHECK-NEXT: store i32 undef
; CHECK-NEXT: store volatile i32 poison
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 true)
; CHECK-NEXT: @llvm.assume(i1 true) [ "align"
; CHECK-NEXT: ret void
define void @idle_writes(ptr %p) {
  store i32 poison, ptr %p
  store i32 undef, ptr %p
  store volatile i32 poison, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 0, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 true)
  call void @llvm.assume(i1 true)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  ret void
}
