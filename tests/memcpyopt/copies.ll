; PASSES: memcpyopt

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @by_value(ptr byval([32 x i8]) align 1)
declare void @look(ptr noalias readonly captures(none)) memory(argmem: read)

; CHECK-LABEL: @copy_of_a_copy(
; CHECK: [[FROM:%.*]] = getelementptr inbounds i8, ptr %a, i64 8
; CHECK: @llvm.memcpy.p0.p0.i64(ptr align 1 %c, ptr align 1 [[FROM]], i64 16
define void @copy_of_a_copy(ptr %a, ptr noalias %b, ptr noalias %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  %part = getelementptr i8, ptr %b, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %part, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @ends_may_overlap(
; CHECK: @llvm.memmove.p0.p0.i64(ptr align 1 %c, ptr align 1 %a
define void @ends_may_overlap(ptr %a, ptr %c) {
  %b = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @origin_changed(
; CHECK: @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b
define void @origin_changed(ptr %a, ptr noalias %b, ptr noalias %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  store i8 0, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @copy_of_a_fill(
; CHECK: @llvm.memset.p0.i64(ptr align 1 %c, i8 7, i64 %n
define void @copy_of_a_fill(ptr %b, ptr %c, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %b, i8 7, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @copy_of_nothing(
; CHECK-NOT: call
define void @copy_of_nothing(ptr %c) {
  %b = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK: i1 true
define void @volatile(ptr %c) {
  %b = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 true)
  ret void
}

; CHECK-LABEL: @moves(
; CHECK: @llvm.memcpy
; CHECK: @llvm.memmove
define void @moves(ptr noalias %a, ptr %b, ptr %c) {
  call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %b, i64 32, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %b, ptr %c, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @arguments(
; CHECK: @look(ptr %a)
; CHECK: @by_value(ptr byval([32 x i8]) align 1 %a)
; CHECK: @look(ptr %copy)
define void @arguments(ptr %a) {
  %copy = alloca [32 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %a, i64 32, i1 false)
  call void @look(ptr %copy)
  call void @by_value(ptr byval([32 x i8]) align 1 %copy)
  call void @look(ptr %copy)
  ret void
}

; CHECK-LABEL: @adjacent_stores(
; CHECK: @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 32
; CHECK-NEXT: ret
define void @adjacent_stores(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 8
  %third = getelementptr i8, ptr %p, i64 16
  store ptr null, ptr %second, align 8
  store i64 0, ptr %p, align 8
  store <2 x i64> zeroinitializer, ptr %third, align 8
  ret void
}

; CHECK-LABEL: @freestanding(
; CHECK-NOT: call
; CHECK: ret
define void @freestanding(ptr %p) "no-builtins" {
  %second = getelementptr i8, ptr %p, i64 16
  store <2 x i64> zeroinitializer, ptr %p
  store <2 x i64> zeroinitializer, ptr %second
  ret void
}

; CHECK-LABEL: @memmove(
; CHECK-NOT: @llvm.memmove
; CHECK: ret
define ptr @memmove(ptr %to, ptr %from, i64 %size) {
  %buffer = alloca [640 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %from, i64 %size, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %buffer, i64 %size, i1 false)
  ret ptr %to
}
