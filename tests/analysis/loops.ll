; RUN: lapidary opt %s --passes='print<loops>,print<domtree>' -o %t 2>&1 | FileCheck %s

; CHECK: loops of 'nest': 3 found
; CHECK-DAG: {{^}}  loop at depth 1: %outer, %inner, %latch{{$}}
; CHECK-DAG: {{^}}  loop at depth 2: %inner{{$}}
; CHECK-DAG: irreducible loop at depth 1: %other, %one{{$}}
; CHECK: domtree of 'nest':
; CHECK: %other under %fork
define void @nest(i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %fork
fork:
  br i1 %c, label %one, label %other
one:
  br label %other
other:
  br label %one
unreachable:
  br i1 %c, label %unreachable, label %inner
}
