; PASSES: gvn
target datalayout = "e-n8:16:32:64"

@table = constant [2 x i32] [i32 7, i32 8]
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare noalias ptr @calloc(i64, i64)
declare void @may_exit() memory(none)

; CHECK-LABEL: @narrower(
; CHECK: lshr i32 %x, 16
; CHECK-NEXT: trunc
; CHECK-NOT: load
define i8 @narrower(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %at = getelementptr i8, ptr %p, i64 2
  %v = load i8, ptr %at
  ret i8 %v
}

; CHECK-LABEL: @wider(
; CHECK: load i32
define i32 @wider(ptr %p, i16 %x) {
  store i16 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @retyped(
; CHECK: bitcast float %x to i32
define i32 @retyped(ptr %p, float %x) {
  store float %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @from_other_loads(
; CHECK: bitcast double %a to i64
; CHECK: %narrow = load i8
define i8 @from_other_loads(ptr %p, ptr noalias %out) {
  %a = load double, ptr %p
  store double %a, ptr %out
  %b = load i64, ptr %p
  store i64 %b, ptr %out
  %narrow = load i8, ptr %p
  ret i8 %narrow
}

; The other lane may be poison.
; CHECK-LABEL: @one_lane(
; CHECK-NOT: bitcast
; CHECK: load i32
define i32 @one_lane(ptr %p, <2 x i32> %x) {
  store <2 x i32> %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @filled(
; CHECK: ret i16 257
define i16 @filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 16, i1 false)
  %at = getelementptr i8, ptr %p, i64 14
  %v = load i16, ptr %at
  ret i16 %v
}

; CHECK-LABEL: @copied_from_a_constant(
; CHECK: ret i32 8
define i32 @copied_from_a_constant(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 8, i1 false)
  %at = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %at
  ret i32 %v
}

; CHECK-LABEL: @copied_after_a_store(
; CHECK: ret i32 %x
define i32 @copied_after_a_store(ptr noalias %p, ptr %q, i32 %x) {
  store i32 %x, ptr %q
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 16, i1 false)
  store i32 0, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @zeroed(
; CHECK: ret i32 0
define i32 @zeroed() {
  %p = call ptr @calloc(i64 4, i64 4)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @not_the_library(
; CHECK: ret i32 %v
define i32 @not_the_library() "no-builtins" {
  %p = call ptr @calloc(i64 4, i64 4)
  %v = load i32, ptr %p
  ret i32 %v
}

; The second load is never poison.
; CHECK-LABEL: @promises(
; CHECK: load i32, ptr %p, align 4{{$}}
; CHECK-NOT: load
define i32 @promises(ptr %p, ptr noalias %out) {
  %a = load i32, ptr %p, align 4, !range !{i32 0, i32 2}
  store i32 %a, ptr %out
  %b = load i32, ptr %p, align 4
  ret i32 %b
}

; CHECK-LABEL: @not_sure_to_run(
; CHECK: call void @may_exit
; CHECK-NEXT: load
define i32 @not_sure_to_run(ptr %p, i1 %c) {
  br i1 %c, label %a, label %join
a:
  store i32 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @numbered_after_loads(
; CHECK: ret i32 0
define i32 @numbered_after_loads(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  %a = mul i32 %x, 3
  %b = mul i32 3, %v
  %d = sub i32 %a, %b
  ret i32 %d
}
