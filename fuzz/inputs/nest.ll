; The function of which nest.jscop is the model.
define void @nest(i64 %n, ptr noalias %A, ptr noalias %B) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %row, label %exit
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %b = getelementptr inbounds double, ptr %B, i64 %i
  store double 1.0, ptr %b
  br label %column
column:
  %j = phi i64 [ 0, %row ], [ %j.next, %column ]
  %a = getelementptr inbounds [64 x double], ptr %A, i64 %i, i64 %j
  %x = load double, ptr %a
  %y = load double, ptr %b
  %sum = fadd double %x, %y
  store double %sum, ptr %a
  %j.next = add nsw i64 %j, 1
  %more = icmp slt i64 %j.next, 64
  br i1 %more, label %column, label %row.end
row.end:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i.next, %n
  br i1 %again, label %row, label %exit
exit:
  ret void
}
