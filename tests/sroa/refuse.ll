; PASSES: sroa

declare void @take(ptr)

; CHECK-LABEL: @stays_whole(
; CHECK-NEXT: %passed = alloca [2 x i32]
; CHECK-NEXT: %indexed = alloca [2 x i32]
; CHECK-NEXT: %volatile = alloca [2 x i32]
; CHECK-NEXT: %overrun = alloca [2 x i32]
; CHECK-NEXT: %underrun = alloca [2 x i32]
; CHECK-NEXT: %shifted = alloca [2 x i32]
; CHECK-NEXT: %any_length = alloca [2 x i32]
; CHECK-NEXT: %scalable = alloca <vscale x 2 x i32>
define void @stays_whole(i64 %n, ptr %from) {
  %passed = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  %volatile = alloca [2 x i32]
  %overrun = alloca [2 x i32]
  %underrun = alloca [2 x i32]
  %shifted = alloca [2 x i32]
  %any_length = alloca [2 x i32]
  %scalable = alloca <vscale x 2 x i32>
  %a = getelementptr i32, ptr %passed, i64 1
  call void @take(ptr %a)
  %b = getelementptr i32, ptr %indexed, i64 %n
  store i32 0, ptr %b
  call void @llvm.memcpy.p0.p0.i64(ptr %volatile, ptr %from, i64 8, i1 true)
  %c = getelementptr i8, ptr %overrun, i64 6
  store i32 0, ptr %c
  %d = getelementptr i8, ptr %underrun, i64 -1
  store i32 0, ptr %d
  %e = getelementptr i8, ptr %shifted, i64 2
  call void @llvm.memmove.p0.p0.i64(ptr %e, ptr %shifted, i64 6, i1 false)
  call void @llvm.memset.p0.i64(ptr %any_length, i8 0, i64 %n, i1 false)
  store <vscale x 2 x i32> zeroinitializer, ptr %scalable
  %f = load i32, ptr %scalable
  ret void
}

; A long stretch that is only copied stays in memory, at the alignment that it had.
; CHECK-LABEL: @long_tail(
; CHECK-NEXT: [[TAIL:%.*]] = alloca [996 x i8], align 4
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 4 [[TAIL]], ptr align 2 %{{.*}}, i64 996, i1 false)
define i32 @long_tail(ptr %from, ptr %to) {
  %s = alloca [1000 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr align 2 %from, i64 1000, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 1000, i1 false)
  %y = load i32, ptr %s
  ret i32 %y
}

; Its size in bits does not fit a machine word.
; CHECK-LABEL: @enormous(
; CHECK-NEXT: alloca
define void @enormous(ptr %to) {
  %s = alloca i8, i64 u0x4000000000000000
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 u0x4000000000000000, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 u0x4000000000000000, i1 false)
  ret void
}
