; PASSES: jump-threading
; A record that the copy leads to mentions the joined value if there is one, and never the original.

declare void @use(i32)

; CHECK: yes:
; CHECK-NEXT: [[JOINED:%.+]] = phi i32
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: #dbg_value(i32 [[JOINED]],
; CHECK: no:
; CHECK-NEXT: #dbg_value(i32 %unused,
define void @f(i1 %c, i1 %d) !dbg !4 {
entry:
  br i1 %c, label %known, label %test
known:
  br label %test
test:
  %way = phi i1 [ true, %known ], [ %d, %entry ]
  %used = phi i32 [ 1, %known ], [ 2, %entry ]
  %unused = add i32 %used, 10
  br i1 %way, label %yes, label %no
yes:
    #dbg_value(i32 %unused, !6, !DIExpression(), !7)
    #dbg_value(i32 %used, !6, !DIExpression(), !7)
  call void @use(i32 %used), !dbg !7
  ret void
no:
    #dbg_value(i32 %unused, !6, !DIExpression(), !7)
  ret void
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
