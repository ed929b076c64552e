; PASSES: control-flow-sink

declare void @use(i32)
declare i32 @personality(...)

; CHECK-LABEL: @branch(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1
; CHECK: then:
; CHECK-NEXT: %x = mul
; CHECK-NEXT: %y = add
define i32 @branch(i1 %c, i32 %a) {
entry:
  %x = mul i32 %a, %a
  %y = add i32 %x, 1
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @loop(
; CHECK: before:
; CHECK-NEXT: %inside = mul
; CHECK: after:
; CHECK-NEXT: %past = sub
define void @loop(i1 %c, i32 %a) {
entry:
  %inside = mul i32 %a, %a
  %past = sub i32 0, %a
  br i1 %c, label %before, label %done
before:
  br label %head
head:
  br i1 %c, label %body, label %after
body:
  call void @use(i32 %inside)
  br label %head
after:
  call void @use(i32 %past)
  ret void
done:
  ret void
}

; CHECK-LABEL: @two_entries(
; CHECK-NEXT: entry:
; CHECK-NEXT: %x = mul
define void @two_entries(i1 %c, i32 %a) {
entry:
  %x = mul i32 %a, %a
  br i1 %c, label %one, label %other
one:
  br label %other
other:
  call void @use(i32 %x)
  br label %one
}

; CHECK-LABEL: @pad(
; CHECK: landingpad
; CHECK: %x = mul
define void @pad(i32 %a) personality ptr @personality {
entry:
  %x = mul i32 %a, %a
  invoke void @use(i32 0) to label %done unwind label %caught
caught:
  %e = landingpad i32 cleanup
  call void @use(i32 %x)
  ret void
done:
  ret void
}

; CHECK-LABEL: @operand_of_a_pad(
; CHECK-NEXT: entry:
; CHECK-NEXT: %x = mul
define void @operand_of_a_pad(i32 %a) personality ptr @personality {
entry:
  %x = mul i32 %a, %a
  invoke void @use(i32 0) to label %done unwind label %caught
caught:
  %pad = cleanuppad within none [i32 %x]
  cleanupret from %pad unwind to caller
done:
  ret void
}

; A debug record does not hold the op back, and follows it.
; CHECK-LABEL: @debug(
; CHECK: #dbg_value(i32 poison
; CHECK: then:
; CHECK-NEXT: %x = mul
; CHECK-NEXT: #dbg_value(i32 %x
; CHECK: else:
; CHECK-NEXT: #dbg_value(i32 poison
define i32 @debug(i1 %c, i32 %a) !dbg !3 {
entry:
  %x = mul i32 %a, %a
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  br i1 %c, label %then, label %else
then:
  ret i32 %x
else:
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  ret i32 0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "debug", file: !1, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DISubroutineType(types: !{})
