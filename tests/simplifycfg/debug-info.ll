; PASSES: simplifycfg

declare void @work()

; Neither value is right on both ways.
; CHECK-LABEL: @f(
; CHECK: #dbg_value(i64 %a,
; CHECK-NEXT: %b = add i64 %a, 1, !dbg [[NO_LINE:![0-9]+]]
; CHECK: #dbg_value(i32 poison,
; CHECK-NEXT: ret i64
define i64 @f(i1 %c, i64 %a) !dbg !5 {
entry:
    #dbg_value(i64 %a, !6, !DIExpression(), !7)
  br i1 %c, label %side, label %join
side:
  %b = add i64 %a, 1, !dbg !7
    #dbg_value(i64 %b, !6, !DIExpression(), !7)
  br label %join
join:
  %y = phi i64 [ %a, %entry ], [ %b, %side ]
  ret i64 %y
}

; Once the test is bypassed, its argument is not computed on every way to the record.
; CHECK-LABEL: @bypassed_argument(
; CHECK: no:
; CHECK-NEXT: #dbg_value(i1 poison,
define void @bypassed_argument(i32 %way, i1 %b, i1 %c) !dbg !10 {
entry:
  switch i32 %way, label %test [ i32 1, label %left  i32 2, label %right ]
left:
  call void @work()
  br label %test
right:
  call void @work()
  br label %test
test:
  %x = phi i1 [ false, %entry ], [ %b, %left ], [ %c, %right ]
  br i1 %x, label %yes, label %no
yes:
  call void @work()
  ret void
no:
    #dbg_value(i1 %x, !11, !DIExpression(), !12)
  ret void
}

; With -g every loop has a note of the lines that it spans, and that must not change the code.
; CHECK-LABEL: @lines_of_a_loop(
; CHECK: select i1 %c, i64 %next, i64 0
; CHECK-NEXT: br label %loop
define void @lines_of_a_loop(ptr %p) !dbg !20 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %step ], [ 0, %loop ]
  %c = load volatile i1, ptr %p
  store volatile i64 %i, ptr %p
  br i1 %c, label %step, label %loop
step:
  %next = add i64 %i, 1
  br label %loop, !llvm.loop !21
}

; CHECK-LABEL: @lines_of_two_loops(
; CHECK: br i1 %c, label %inner, label %outer, !llvm.loop
define void @lines_of_two_loops(ptr %p) !dbg !30 {
entry:
  br label %outer
outer:
  call void @work()
  br label %inner
inner:
  %c = load volatile i1, ptr %p
  br i1 %c, label %inner, label %latch, !llvm.loop !31
latch:
  br label %outer, !llvm.loop !32
}

; CHECK-DAG: [[NO_LINE]] = !DILocation(line: 0,

!10 = distinct !DISubprogram(name: "g", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "x", scope: !10, type: !4)
!12 = !DILocation(line: 2, scope: !10)
!20 = distinct !DISubprogram(name: "h", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = distinct !{!21, !DILocation(line: 3, scope: !20)}
!30 = distinct !DISubprogram(name: "i", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = distinct !{!31, !DILocation(line: 4, scope: !30)}
!32 = distinct !{!32, !DILocation(line: 5, scope: !30)}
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
