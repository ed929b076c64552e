; PASSES: inferattrs,instcombine
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare void @use(i1, i1, i1)

; What replaces each call is zero when its result is, and otherwise another number.
; CHECK-LABEL: @tested_for_zero(
; CHECK: #dbg_value(i64 poison
; CHECK: #dbg_value(i32 poison
; CHECK: @bcmp
; CHECK: #dbg_value(i32 poison
define void @tested_for_zero(ptr %p, ptr %q, i64 %n) !dbg !3 {
  %length = call i64 @strlen(ptr %p)
  #dbg_value(i64 %length, !5, !DIExpression(), !6)
  %word = call i32 @memcmp(ptr %p, ptr %q, i64 4)
  #dbg_value(i32 %word, !5, !DIExpression(), !6)
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  #dbg_value(i32 %order, !5, !DIExpression(), !6)
  %a = icmp eq i64 %length, 0
  %b = icmp eq i32 %word, 0
  %c = icmp eq i32 %order, 0
  call void @use(i1 %a, i1 %b, i1 %c)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, file: !1, type: !4, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "v", scope: !3)
!6 = !DILocation(line: 1, scope: !3)
