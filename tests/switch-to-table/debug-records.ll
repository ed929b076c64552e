; PASSES: switch-to-table
; What the first case assigns is unknown after the lookup, also where the default is the join.

; CHECK: mul i32
; CHECK: #dbg_value(i32 poison,
; CHECK-NEXT: br label %join
define i32 @f(i32 %x) !dbg !4 {
entry:
    #dbg_value(i32 0, !6, !DIExpression(), !7)
  switch i32 %x, label %join [ i32 0, label %a  i32 1, label %b  i32 2, label %c ]
a:
    #dbg_value(i32 1, !6, !DIExpression(), !7)
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 3, %a ], [ 5, %b ], [ 7, %c ]
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "f", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", scope: !4, type: !5)
!7 = !DILocation(line: 1, scope: !4)
