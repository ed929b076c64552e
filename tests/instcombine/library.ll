; PASSES: inferattrs,instcombine
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@abc = constant [4 x i8] c"abc\00"
@high = constant [3 x i8] c"a\FF\00"
@unterminated = constant [2 x i8] c"ab"
@changing = global [4 x i8] c"abc\00"

declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare void @see(...)

; CHECK-LABEL: @constants(
; CHECK-NEXT: @see(i64 2, i32 -1, i32 0, i32 1)
define void @constants() {
  %length = call i64 @strlen(ptr getelementptr (i8, ptr @abc, i64 1))
  %unsigned = call i32 @strcmp(ptr @abc, ptr @high)
  %prefix = call i32 @strncmp(ptr @abc, ptr @high, i64 1)
  %bytes = call i32 @memcmp(ptr @high, ptr @unterminated, i64 2)
  call void (...) @see(i64 %length, i32 %unsigned, i32 %prefix, i32 %bytes)
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-3: call i64 @strlen
define void @left_alone() {
  %a = call i64 @strlen(ptr @unterminated)
  %b = call i64 @strlen(ptr @changing)
  %c = call i64 @strlen(ptr @abc) nobuiltin
  call void (...) @see(i64 %a, i64 %b, i64 %c)
  ret void
}

; CHECK-LABEL: @comparisons(
; CHECK-COUNT-2: load i32
; CHECK: call i32 @bcmp(
; CHECK: call i32 @memcmp(
define void @comparisons(ptr %p, ptr %q, i64 %n) {
  %word = call i32 @memcmp(ptr %p, ptr %q, i64 4)
  %a = icmp eq i32 %word, 0
  %many = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %b = icmp ne i32 %many, 0
  %order = call i32 @memcmp(ptr %q, ptr %p, i64 4)
  %c = icmp slt i32 %order, 0
  call void (...) @see(i1 %a, i1 %b, i1 %c)
  ret void
}

; CHECK-LABEL: @copies(
; CHECK-NEXT: load i64, ptr %q, align 1
; CHECK-NEXT: store i64
; CHECK-NEXT: store i16 257
; CHECK-NEXT: store i32 6513249
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr align 1 %p, ptr align 1 %q, i64 24
; CHECK-NEXT: @__memcpy_chk(ptr %p, ptr %q, i64 25, i64 24)
; CHECK-NEXT: ret ptr %p
define ptr @copies(ptr %p, ptr %q) {
  %result = call ptr @memcpy(ptr %p, ptr %q, i64 8)
  call ptr @memset(ptr %p, i32 257, i64 2)
  call ptr @strcpy(ptr %p, ptr @abc)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 24, i64 24)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 25, i64 24)
  ret ptr %result
}
