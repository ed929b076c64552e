; PASSES: sroa

; The third part lies beyond the variable, so it is no fragment of it.
; CHECK-LABEL: @f(
; CHECK-NEXT: #dbg_value(i32 %a, [[X:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK-NEXT: #dbg_value(i32 %b, [[X]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK-NOT: #dbg
; CHECK: ret
define [3 x i32] @f(i32 %a, i32 %b) !dbg !5 {
  %x = alloca [3 x i32]
    #dbg_declare(ptr %x, !6, !DIExpression(), !7)
  store i32 %a, ptr %x
  %second = getelementptr i32, ptr %x, i64 1
  store i32 %b, ptr %second
  %third = getelementptr i32, ptr %x, i64 2
  store i32 0, ptr %third
  %y = load [3 x i32], ptr %x
  ret [3 x i32] %y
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
