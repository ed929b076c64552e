; Other threads fill the array of the one that started them.
; RUN: lapidary opt -O3 --parallel --remarks=codegen %s -o optimized.ll 2>&1 | FileCheck %s
; RUN: clang -w optimized.ll -l:libgomp.so.1 -o optimized
; RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ./optimized
; CHECK: 'fill': new loops: {{.*}}shared among threads
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@grid = thread_local global [512 x [512 x i64]] zeroinitializer

define void @fill() noinline {
entry:
  br label %rows

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.done ]
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %element = getelementptr inbounds [512 x i64], ptr @grid, i64 %j, i64 %i
  %sum = add nuw nsw i64 %i, %j
  store i64 %sum, ptr %element
  %j.next = add nuw nsw i64 %j, 1
  %more.columns = icmp ult i64 %j.next, 512
  br i1 %more.columns, label %columns, label %row.done

row.done:
  %i.next = add nuw nsw i64 %i, 1
  %more.rows = icmp ult i64 %i.next, 512
  br i1 %more.rows, label %rows, label %exit

exit:
  ret void
}

define i32 @main() {
  call void @fill()
  %last = load i64, ptr getelementptr inbounds ([512 x i64], ptr @grid, i64 511, i64 511)
  %is.wrong = icmp ne i64 %last, 1022
  %status = zext i1 %is.wrong to i32
  ret i32 %status
}
