; A variable that loses a store is hidden, since its slot would show an old value. Others stay.
; PASSES: dse

declare void @use(ptr, ptr)

; CHECK-LABEL: @f(
; CHECK-NOT: #dbg_declare(ptr %x
; CHECK: #dbg_declare(ptr %y
; CHECK-NEXT: #dbg_value(ptr %x
; CHECK-NEXT: store i64 1, ptr %y
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
define void @f() !dbg !5 {
  %x = alloca i64
  %y = alloca i64
    #dbg_declare(ptr %x, !6, !DIExpression(), !7)
    #dbg_declare(ptr %y, !8, !DIExpression(), !7)
    #dbg_value(ptr %x, !9, !DIExpression(), !7)
  store i64 1, ptr %y
  call void @use(ptr %x, ptr %y)
  store i64 2, ptr %x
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
!8 = !DILocalVariable(name: "y", scope: !5, type: !4)
!9 = !DILocalVariable(name: "address", scope: !5, type: !4)
