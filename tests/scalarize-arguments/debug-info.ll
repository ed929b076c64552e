; A parameter that only the debugger reads goes all the same, and the debugger is told.
; PASSES: scalarize-arguments

; CHECK-LABEL: define internal i32 @f(i32 %kept) !dbg
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: #dbg_value(i32 %kept,
define internal i32 @f(i32 %dropped, i32 %kept) !dbg !3 {
    #dbg_value(i32 %dropped, !5, !DIExpression(), !7)
    #dbg_value(i32 %kept, !6, !DIExpression(), !7)
  ret i32 %kept, !dbg !7
}

; CHECK: call i32 @f(i32 2), !dbg
define i32 @main() !dbg !4 {
  %x = call i32 @f(i32 1, i32 2), !dbg !DILocation(line: 2, scope: !4)
  ret i32 %x
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !8, spFlags: DISPFlagDefinition, unit: !1)
!4 = distinct !DISubprogram(name: "main", file: !2, type: !8, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "dropped", arg: 1, scope: !3, type: !9)
!6 = !DILocalVariable(name: "kept", arg: 2, scope: !3, type: !9)
!7 = !DILocation(line: 1, scope: !3)
!8 = !DISubroutineType(types: !{})
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
