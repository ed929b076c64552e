; No model holds these accesses, so the loops stay as they are.
; PASSES: scop(codegen)

; CHECK-LABEL: @far_rows(
; CHECK-NOT: !llvm.loop
define void @far_rows(ptr noalias %table, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %place = getelementptr ptr addrspace(256), ptr %table, i64 %i
  %row = load ptr addrspace(256), ptr %place
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr i64, ptr addrspace(256) %row, i64 %j
  store i64 %j, ptr addrspace(256) %cell
  %j.next = add nsw i64 %j, 1
  %goes.on = icmp slt i64 %j, %n
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @unordered(
; CHECK-NOT: !llvm.loop
define void @unordered(ptr %row, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr i64, ptr %row, i64 %j
  store atomic i64 %i, ptr %cell unordered, align 8
  %j.next = add nsw i64 %j, 1
  %goes.on = icmp slt i64 %j, %n
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @scalable(
; CHECK-NOT: !llvm.loop
define void @scalable(ptr %row, i64 %n, <vscale x 2 x i64> %lanes) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr i64, ptr %row, i64 %j
  store <vscale x 2 x i64> %lanes, ptr %cell, align 8
  %j.next = add nsw i64 %j, 1
  %goes.on = icmp slt i64 %j, %n
  br i1 %goes.on, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
