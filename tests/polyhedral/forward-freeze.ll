; Both stores must get the same value, even of poison.
; RUN: lapidary opt --passes='scop(forward-optree)' --remarks=forward-optree %s -o /dev/null 2>&1 | FileCheck %s
; CHECK-NOT: 'frozen' is computed
; CHECK: 'plain' is computed where it is read
; CHECK-NOT: 'frozen' is computed

define void @twice(ptr noalias %a, ptr noalias %b, ptr noalias %c, ptr noalias %d, ptr noalias %e) {
entry:
  br label %rows

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.done ]
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %from = getelementptr inbounds [64 x i32], ptr %a, i64 %i, i64 %j
  %read = load i32, ptr %from
  %frozen = freeze i32 %read
  %plain = xor i32 %read, 5
  %first = mul i32 %frozen, 3
  %to.b = getelementptr inbounds [64 x i32], ptr %b, i64 %i, i64 %j
  store i32 %first, ptr %to.b
  %second = mul i32 %frozen, 5
  %to.c = getelementptr inbounds [64 x i32], ptr %c, i64 %i, i64 %j
  store i32 %second, ptr %to.c
  %third = mul i32 %plain, 3
  %to.d = getelementptr inbounds [64 x i32], ptr %d, i64 %i, i64 %j
  store i32 %third, ptr %to.d
  %fourth = mul i32 %plain, 5
  %to.e = getelementptr inbounds [64 x i32], ptr %e, i64 %i, i64 %j
  store i32 %fourth, ptr %to.e
  %j.next = add nuw nsw i64 %j, 1
  %more.columns = icmp ult i64 %j.next, 64
  br i1 %more.columns, label %columns, label %row.done

row.done:
  %i.next = add nuw nsw i64 %i, 1
  %more.rows = icmp ult i64 %i.next, 64
  br i1 %more.rows, label %rows, label %exit

exit:
  ret void
}
