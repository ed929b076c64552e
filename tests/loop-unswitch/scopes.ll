; RUN: lapidary opt %s --passes='loop<verify>(loop-unswitch,loop-unroll-full)' | FileCheck %s

; Where %c holds, %found leaves the loop. Unrolling then erases the declaration, and the scope would
; seem to hold across the iterations of %outer. The copies that stay with a declaration keep theirs.
; CHECK: %x = load i32, ptr @g, align 4{{$}}
; CHECK: store i32 %y, ptr %q, align 4{{$}}
; CHECK: call void @llvm.experimental.noalias.scope.decl(metadata [[SCOPE:![0-9]+]])
; CHECK: load i32, ptr @g, align 4, !alias.scope [[SCOPE]]
; CHECK: store i32 {{.*}} !noalias [[SCOPE]]

@g = global i32 0, align 4

declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @f(ptr %a, ptr %flags, i1 %c, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %outer.latch ]
  %q = getelementptr i32, ptr %a, i64 %i
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %at = getelementptr i1, ptr %flags, i64 %j
  %flag = load i1, ptr %at
  br i1 %flag, label %found, label %latch
found:
  %x = load i32, ptr @g, align 4, !alias.scope !2
  %y = add i32 %x, 1
  store i32 %y, ptr %q, !noalias !2
  br i1 %c, label %outer.latch, label %latch
latch:
  %j.next = add i64 %j, 1
  %more = icmp ult i64 %j.next, 2
  br i1 %more, label %inner, label %outer.latch
outer.latch:
  %i.next = add i64 %i, 1
  %again = icmp ult i64 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
