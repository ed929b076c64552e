; PASSES: memcpyopt

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @make(ptr captures(none))
declare void @look(ptr readonly captures(none))

; The variable would seem to change with the slot that it was copied from.
; CHECK-LABEL: @original_changes_later(
; CHECK: #dbg_declare(ptr poison
; CHECK-NOT: @llvm.memcpy
; CHECK: ret
define void @original_changes_later() !dbg !3 {
  %original = alloca [64 x i8]
  %copy = alloca [64 x i8]
  #dbg_declare(ptr %copy, !5, !DIExpression(), !6)
  call void @make(ptr %original)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %original, i64 64, i1 false)
  call void @look(ptr %copy)
  call void @make(ptr %original)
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
