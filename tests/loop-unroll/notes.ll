; PASSES: loop<verify>(loop-unroll),simplifycfg

declare void @llvm.experimental.noalias.scope.decl(metadata)

; A scope that is declared in the loop holds for one iteration, so each copy has its own.
; CHECK-LABEL: @scopes(
; CHECK: scope.decl(metadata [[FIRST:![0-9]+]])
; CHECK-NEXT: store {{.*}} !alias.scope [[FIRST]]
; CHECK-NOT: [[FIRST]]{{[^0-9]}}
; CHECK: scope.decl(metadata [[SECOND:![0-9]+]])
; CHECK-NEXT: store {{.*}} !alias.scope [[SECOND]]
define void @scopes(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !10)
  store i32 %i, ptr %p, !alias.scope !10
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The loop that runs the remainder may be skipped, so its %next is not the variable after it.
; CHECK-LABEL: @variable(
; CHECK: done:
; CHECK-NEXT: #dbg_value(i32 poison,
define void @variable(ptr %p, i32 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
    #dbg_value(i32 %next, !5, !DIExpression(), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "variable", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
!10 = !{!11}
!11 = distinct !{!11, !12}
!12 = distinct !{!12}
