; Structures, module flags, named metadata, assembly and debug information are merged.
; RUN: split-file %s parts && mv parts/* .
; RUN: llvm-link -S a.ll b.ll 2> /dev/null | FileCheck %s
; RUN: lapidary opt a.ll b.ll 2> warnings | opt -S 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: FileCheck %s --check-prefix=WARNS < warnings

; WARNS: b.ll: warning: the target triple 'x86_64-unknown-linux-gnu' yields to 'x86_64-pc-linux-gnu' of a.ll
; WARNS-NEXT: b.ll: warning: the module flag 'warning' has another value in a.ll
; WARNS-NOT: warning

; CHECK: target triple = "x86_64-pc-linux-gnu"
; CHECK: module asm "one:"
; CHECK-NEXT: module asm "two:"
; CHECK-DAG: %same = type { i32, ptr }
; CHECK-DAG: %clash = type { i8 }
; CHECK-DAG: [[OTHER:%clash.[0-9]+]] = type { i64, %same }
; CHECK-DAG: @a = global %clash zeroinitializer
; CHECK-DAG: @b = global [[OTHER]] zeroinitializer
; CHECK-DAG: @c = global %same zeroinitializer
; CHECK-DAG: @d = global %same zeroinitializer
; CHECK-DAG: define void @f() !dbg [[F:![0-9]+]]
; CHECK-DAG: define void @g(i32 %x) !dbg [[G:![0-9]+]]
; CHECK-DAG: #dbg_value(i32 %x, [[X:![0-9]+]],
; CHECK-DAG: !llvm.dbg.cu = !{[[A:![0-9]+]], [[B:![0-9]+]]}
; CHECK-DAG: [[F]] = distinct !DISubprogram(name: "f", {{.*}}unit: [[A]]
; CHECK-DAG: [[G]] = distinct !DISubprogram(name: "g", {{.*}}unit: [[B]]
; CHECK-DAG: [[X]] = !DILocalVariable(name: "x", arg: 1, scope: [[G]]
; CHECK-DAG: !notes = !{[[ONE:![0-9]+]], [[TWO:![0-9]+]]}
; CHECK-DAG: [[ONE]] = !{!"one"}
; CHECK-DAG: [[TWO]] = !{!"two", ptr @g}
; CHECK-DAG: !{i32 2, !"warning", i32 1}
; CHECK-DAG: !{i32 4, !"override", i32 2}
; CHECK-DAG: !{i32 7, !"max", i32 2}
; CHECK-DAG: !{i32 8, !"min", i32 1}
; CHECK-DAG: !{i32 8, !"missing", i32 0}
; CHECK-DAG: !{i32 5, !"append", [[ALL:![0-9]+]]}
; CHECK-DAG: [[ALL]] = {{(distinct )?}}!{!"x", !"x", !"y"}
; CHECK-DAG: !{i32 6, !"unique", [[ONCE:![0-9]+]]}
; CHECK-DAG: [[ONCE]] = {{(distinct )?}}!{!"x", !"y"}

;--- a.ll
target triple = "x86_64-pc-linux-gnu"
module asm "one:"
%same = type { i32, ptr }
%clash = type { i8 }
@a = global %clash zeroinitializer
@c = global %same zeroinitializer

declare void @g(i32)

define void @f() !dbg !12 {
  call void @g(i32 1), !dbg !DILocation(line: 1, scope: !12)
  ret void
}

!notes = !{!9}
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6, !7}
!llvm.dbg.cu = !{!10}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 2, !"warning", i32 1}
!2 = !{i32 1, !"override", i32 1}
!3 = !{i32 7, !"max", i32 1}
!4 = !{i32 8, !"min", i32 1}
!5 = !{i32 5, !"append", !{!"x"}}
!6 = !{i32 6, !"unique", !{!"x"}}
!7 = !{i32 8, !"missing", i32 1}
!9 = !{!"one"}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, emissionKind: FullDebug)
!11 = !DIFile(filename: "a.c", directory: "")
!12 = distinct !DISubprogram(name: "f", file: !11, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !10)

;--- b.ll
target triple = "x86_64-unknown-linux-gnu"
module asm "two:"
%same = type { i32, ptr }
%clash = type { i64, %same }
@b = global %clash zeroinitializer
@d = global %same zeroinitializer

define void @g(i32 %x) !dbg !12 {
    #dbg_value(i32 %x, !13, !DIExpression(), !DILocation(line: 1, scope: !12))
  ret void
}

!notes = !{!9}
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6}
!llvm.dbg.cu = !{!10}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 2, !"warning", i32 2}
!2 = !{i32 4, !"override", i32 2}
!3 = !{i32 7, !"max", i32 2}
!4 = !{i32 8, !"min", i32 2}
!5 = !{i32 5, !"append", !{!"x", !"y"}}
!6 = !{i32 6, !"unique", !{!"x", !"y"}}
!9 = !{!"two", ptr @g}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, emissionKind: FullDebug)
!11 = !DIFile(filename: "b.c", directory: "")
!12 = distinct !DISubprogram(name: "g", file: !11, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !10, retainedNodes: !{!13})
!13 = !DILocalVariable(name: "x", arg: 1, scope: !12, file: !11, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
