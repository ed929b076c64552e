; Before LLVM 22, a lifetime marker could speak of an inner part of a slot, and the rest lived on.
; RUN: lapidary opt %s --verify-each --passes=sroa | FileCheck %s

declare void @llvm.lifetime.end.p0(i64, ptr)

; CHECK-LABEL: @other_half_ends(
; CHECK: ret i32 7
define i32 @other_half_ends() {
  %s = alloca [2 x i32]
  store i32 7, ptr %s
  %p = getelementptr i32, ptr %s, i64 1
  call void @llvm.lifetime.end.p0(i64 4, ptr %p)
  %y = load i32, ptr %s
  ret i32 %y
}
