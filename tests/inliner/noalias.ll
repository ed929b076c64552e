; PASSES: inliner

define void @copy(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i8, ptr %from, i64 %i
  %target = getelementptr i8, ptr %to, i64 %i
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %out, label %loop
out:
  ret void
}

; Each copy has a scope of its own: the second reads what the first wrote.
; CHECK-LABEL: @there_and_back(
; CHECK: noalias.scope.decl(metadata ![[FIRST:[0-9]+]])
; CHECK: load {{.*}} !noalias ![[FIRST]]
; CHECK: store {{.*}} !alias.scope ![[FIRST]]
; CHECK-NOT: ![[FIRST]]
; CHECK: noalias.scope.decl(metadata ![[SECOND:[0-9]+]])
; CHECK-NOT: ![[FIRST]]
; CHECK: store {{.*}} !alias.scope ![[SECOND]]
define void @there_and_back(ptr %a, ptr %b, i64 %n) {
  call void @copy(ptr %a, ptr %b, i64 %n)
  call void @copy(ptr %b, ptr %a, i64 %n)
  ret void
}
