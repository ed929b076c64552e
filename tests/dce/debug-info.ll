; PASSES: dce

; A record keeps nothing alive. It is restated where it can be, and else says that it knows no value.
; CHECK-LABEL: @f(
; CHECK-NEXT: #dbg_value(i64 %a, {{.*}} !DIExpression(DW_OP_plus_uconst, 5, DW_OP_constu, 2, DW_OP_minus, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i64 poison,
; CHECK-NEXT: ret void
define void @f(i64 %a) !dbg !5 {
  %more = add i64 %a, 5
  %less = add i64 %more, -2
    #dbg_value(i64 %less, !6, !DIExpression(), !7)
  %square = mul i64 %a, %a
    #dbg_value(i64 %square, !6, !DIExpression(), !7)
  ret void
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
