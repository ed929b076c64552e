; PASSES: mem2reg

; CHECK-LABEL: @f(
; CHECK-NOT: #dbg_declare
; CHECK: #dbg_value(i64 1,
; CHECK: #dbg_value(i64 2,
; CHECK: %x = phi i64
; CHECK-NEXT: #dbg_value(i64 %x,
define i64 @f(i1 %c) !dbg !5 {
entry:
  %x = alloca i64
    #dbg_declare(ptr %x, !6, !DIExpression(), !7)
  store i64 1, ptr %x
  br i1 %c, label %side, label %join
side:
  store i64 2, ptr %x
  br label %join
join:
  %y = load i64, ptr %x
  ret i64 %y
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "f", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", scope: !5, type: !4)
!7 = !DILocation(line: 1, scope: !5)
