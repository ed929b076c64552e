; Names and strings from the input are only ever text, and debug information cannot pull in any file.
; RUN: echo 'top secret' > secret && ln -s secret link.c && cp %s '<img src=x>.ll'
; RUN: lapidary-test opt '<img src=x>.ll' --passes=test-mark,dce --disable-output --report page
; RUN: ! grep -e pwned -e '<img' page/index.html && ! grep -E 'https?:' page/index.html | grep -v www.w3.org/2000/svg
; RUN: %S/inputs/browse.sh page/index.html '#overview' 'all h1' '#remarks' '#loops' '#functions' 'click td a' 'press j' '#function/0/0/graph' 'click svg .marked' '#function/1/0/graph' | FileCheck %s --implicit-check-not=BROKEN --implicit-check-not='top secret'

; A run that fails has a report too.
; RUN: lapidary-test opt %s --passes=test-mark,test-panic --reproducer %t --report failed; test $? = 70
; RUN: %S/inputs/browse.sh failed/index.html '#overview' | grep "pass 'test-panic' on function"

; RUN: lapidary opt %s --report secret/page 2>&1 | grep 'cannot create secret/page'; test ${PIPESTATUS[0]}${PIPESTATUS[1]} = 10

; CHECK: == all h1
; CHECK-NEXT: <img src=x>.ll
; CHECK: == #remarks
; CHECK: link.c
; CHECK: == #functions
; CHECK-DAG: </script><img src=x onerror=pwned=1>\u{202e}
; CHECK-DAG: __proto__
; CHECK: == press j
; CHECK: - %"<b>unused" = add i32 1, 2
; CHECK: == click svg .marked
; CHECK: "<!--<script>#1":

define void @"</script><img src=x onerror=pwned=1>\E2\80\AE\FF"(i1 %again) !dbg !3 {
  %"<b>unused" = add i32 1, 2
  call void asm sideeffect "</script><script>pwned=1</script>", ""()
  br label %"<!--<script>#1"

"<!--<script>#1":
  br i1 %again, label %"<!--<script>#1", label %constructor, !dbg !4

constructor:
  ret void
}

define void @__proto__() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "link.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, column: 1, scope: !3)
