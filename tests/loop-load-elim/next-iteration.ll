; PASSES: loop-load-elim

; CHECK-LABEL: @running_sum(
; CHECK: load i32, ptr %a
; CHECK: loop:
; CHECK-NOT: load
; CHECK: ret void
define void @running_sum(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %a, i64 %i
  %to = getelementptr i32, ptr %a, i64 %next
  %x = load i32, ptr %from
  %y = add i32 %x, 3
  store i32 %y, ptr %to
  %done = icmp eq i64 %next, %n
  br i1 %done, label %out, label %loop
out:
  ret void
}

; CHECK-LABEL: @another_writer(
; CHECK: loop:
; CHECK: load i32, ptr %from
define void @another_writer(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %a, i64 %i
  %to = getelementptr i32, ptr %a, i64 %next
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  store i32 0, ptr %b
  %done = icmp eq i64 %next, %n
  br i1 %done, label %out, label %loop
out:
  ret void
}
