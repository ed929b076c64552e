; PASSES: inliner<threshold=250>

define void @f(ptr %p) !dbg !5 {
    #dbg_value(ptr %p, !6, !DIExpression(), !7)
  store i32 0, ptr %p, !dbg !7
  ret void
}

; Two calls on one line are two instances.
; CHECK-LABEL: @twice(
; CHECK-NEXT: #dbg_value(ptr %a, {{.*}}, [[FIRST:![0-9]+]])
; CHECK-NEXT: store i32 0, ptr %a, {{(align 4, )?}}!dbg [[FIRST]]{{$}}
; CHECK-NOT: [[FIRST]]{{[^0-9]}}
; CHECK: store i32 0, ptr %b
define void @twice(ptr %a, ptr %b) !dbg !10 {
  call void @f(ptr %a), !dbg !11
  call void @f(ptr %b), !dbg !11
  ret void
}

; CHECK-LABEL: @not_described(
; CHECK-NEXT: store i32 0, ptr %p{{(, align 4)?$}}
define void @not_described(ptr %p) {
  call void @f(ptr %p)
  ret void
}

define void @wrapper(ptr %p) {
  call void @f(ptr %p) noinline
  ret void
}

; A call between two described functions must have a location, though the wrapper's call had none.
; CHECK-LABEL: @through_a_wrapper(
; CHECK-NEXT: call void @f(ptr %p) {{.*}}!dbg
define void @through_a_wrapper(ptr %p) !dbg !20 {
  call void @wrapper(ptr %p)
  ret void
}

; CHECK: [[FIRST]] = !DILocation(line: 1, {{.*}}inlinedAt:
!10 = distinct !DISubprogram(name: "g", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 2, scope: !10)
!20 = distinct !DISubprogram(name: "h", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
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
