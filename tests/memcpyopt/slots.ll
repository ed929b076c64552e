; PASSES: memcpyopt

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @make(ptr captures(none))
declare void @look(ptr readonly captures(none))
declare void @keep(ptr)

; CHECK-LABEL: @into_the_result(
; CHECK-NEXT: call void @make(ptr %result)
; CHECK-NEXT: ret
define void @into_the_result(ptr noalias writable dead_on_unwind sret([32 x i8]) align 8 %result) {
  %t = alloca [32 x i8], align 8
  call void @make(ptr %t)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %result, ptr %t, i64 32, i1 false)
  ret void
}

; If @make throws, the caller must find the old bytes.
; CHECK-LABEL: @visible_on_unwinding(
; CHECK: @make(ptr %t)
define void @visible_on_unwinding(ptr noalias writable dereferenceable(32) align 8 %out) {
  %t = alloca [32 x i8], align 8
  call void @make(ptr %t)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr %t, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @into_a_field(
; CHECK: %whole = alloca [48 x i8], align 8
; CHECK-NEXT: lifetime.start.p0(ptr %whole)
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr i8, ptr %whole, i64 16
; CHECK-NEXT: @make(ptr [[FIELD]])
; CHECK-NOT: memcpy
define void @into_a_field() {
  %t = alloca [32 x i8], align 8
  %whole = alloca [48 x i8], align 1
  call void @make(ptr %t)
  call void @llvm.lifetime.start.p0(ptr %whole)
  %field = getelementptr i8, ptr %whole, i64 16
  call void @llvm.memcpy.p0.p0.i64(ptr %field, ptr %t, i64 32, i1 false)
  call void @look(ptr %whole)
  ret void
}

; CHECK-LABEL: @callee_knows_the_destination(
; CHECK: memcpy
define void @callee_knows_the_destination() {
  %t = alloca [32 x i8]
  %d = alloca [32 x i8]
  call void @keep(ptr %d)
  call void @make(ptr %t)
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %t, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @moved_in_a_loop(
; CHECK: alloca
; CHECK-NOT: {{alloca|memcpy|lifetime}}
; CHECK: ret
define void @moved_in_a_loop(i1 %c) {
  %a = alloca [32 x i8]
  %b = alloca [32 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @make(ptr %a)
  br label %next
next:
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @make(ptr %b)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @both_needed(
; CHECK: memcpy
define void @both_needed() {
  %a = alloca [32 x i8]
  %b = alloca [32 x i8]
  call void @make(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @make(ptr %b)
  call void @look(ptr %a)
  ret void
}

; %a carries its content to the next iteration, past the change to %b.
; CHECK-LABEL: @source_kept_around_the_loop(
; CHECK: memcpy
define void @source_kept_around_the_loop(i1 %c) {
  %a = alloca [32 x i8]
  %b = alloca [32 x i8]
  br label %loop
loop:
  call void @make(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @make(ptr %b)
  br i1 %c, label %loop, label %done
done:
  ret void
}
