; a[i][j] = a[i][j - 1] + 1
define void @along_rows(ptr %a) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 1, %entry ], [ %i.next, %row.done ]
  br label %columns
columns:
  %j = phi i64 [ 1, %rows ], [ %j.next, %columns ]
  %to = getelementptr inbounds [8 x double], ptr %a, i64 %i, i64 %j
  %from = getelementptr inbounds double, ptr %to, i64 -1
  %old = load double, ptr %from
  %new = fadd double %old, 1.0
  store double %new, ptr %to
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 7
  br i1 %more.columns, label %columns, label %row.done
row.done:
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 8
  br i1 %more.rows, label %rows, label %done
done:
  ret void
}

; a[i][j] = a[i - 1][j + 1] + 1
define void @diagonally(ptr %a) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 1, %entry ], [ %i.next, %row.done ]
  br label %columns
columns:
  %j = phi i64 [ 1, %rows ], [ %j.next, %columns ]
  %to = getelementptr inbounds [8 x double], ptr %a, i64 %i, i64 %j
  %from = getelementptr inbounds double, ptr %to, i64 -7
  %old = load double, ptr %from
  %new = fadd double %old, 1.0
  store double %new, ptr %to
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 7
  br i1 %more.columns, label %columns, label %row.done
row.done:
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 8
  br i1 %more.rows, label %rows, label %done
done:
  ret void
}

define i32 @main() {
  %a = alloca [64 x double]
  store [64 x double] zeroinitializer, ptr %a
  call void @along_rows(ptr %a)
  %last = getelementptr inbounds [8 x double], ptr %a, i64 7, i64 6
  %along = load double, ptr %last
  call void @diagonally(ptr %a)
  %last.row = getelementptr inbounds [8 x double], ptr %a, i64 7, i64 1
  %value = load double, ptr %last.row
  %both = fadd double %along, %value
  %status = fptosi double %both to i32
  ret i32 %status
}
