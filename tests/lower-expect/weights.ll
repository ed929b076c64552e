; PASSES: lower-expect

; CHECK-LABEL: @unlikely(
; CHECK-NEXT: %c = icmp ne i64 %x, 0
; CHECK-NEXT: br i1 %c, label %rare, label %usual, !prof [[SECOND:![0-9]+]]
define i32 @unlikely(i64 %x) {
  %e = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %e, 0
  br i1 %c, label %rare, label %usual
rare:
  ret i32 1
usual:
  ret i32 0
}

; CHECK-LABEL: @likely_case(
; CHECK-NEXT: switch i64 %x
; CHECK: ], !prof [[HALF:![0-9]+]]
define void @likely_case(i64 %x) {
  %e = call i64 @llvm.expect.with.probability.i64(i64 %x, i64 2, double 0.5)
  switch i64 %e, label %done [ i64 1, label %done  i64 2, label %done ]
done:
  ret void
}

; It is an arm, not the condition; and the expected value need not be a constant.
; CHECK-LABEL: @decides_nothing(
; CHECK-NEXT: %y = select i1 %c, i1 %x, i1 false{{$}}
; CHECK-NEXT: %z = select i1 %y, i32 1, i32 2{{$}}
define i32 @decides_nothing(i1 %c, i1 %x) {
  %e = call i1 @llvm.expect.i1(i1 %x, i1 true)
  %y = select i1 %c, i1 %e, i1 false
  %f = call i1 @llvm.expect.i1(i1 %y, i1 %c)
  %z = select i1 %f, i32 1, i32 2
  ret i32 %z
}

; CHECK-DAG: [[SECOND]] = !{!"branch_weights", !"expected", i32 1, i32 2000}
; CHECK-DAG: [[HALF]] = !{!"branch_weights", !"expected", i32 536870912, i32 536870912, i32 1073741824}
