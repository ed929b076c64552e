; PASSES: loop(loop-vectorize<force-width=4>)

target datalayout = "e-p:32:32-n8:16:32"

; With %n = 2^30 + 1 the stores seem to span four bytes, so a test for overlap would pass wrongly.
; CHECK-LABEL: @conditional(
; CHECK-NOT: <4 x
define void @conditional(ptr %p, ptr %q, i32 %n, i32 %few) "target-cpu"="haswell" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = load i32, ptr %q
  %is_early = icmp ult i32 %i, %few
  br i1 %is_early, label %write, label %latch
write:
  %new = add i32 %old, 1
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %new, ptr %at
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A scope that starts before the loop holds across its iterations.
; CHECK-LABEL: @scope_outside(
; CHECK: store <4 x i32>
define void @scope_outside(ptr %p, ptr %q) "target-cpu"="haswell" {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %from = getelementptr i32, ptr %q, i32 %square
  %value = load i32, ptr %from, !alias.scope !0
  %to = getelementptr i32, ptr %p, i32 %i
  store i32 %value, ptr %to, !noalias !0
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @scope_inside(
; CHECK-NOT: <4 x
define void @scope_inside(ptr %p, ptr %q) "target-cpu"="haswell" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %square = mul i32 %i, %i
  %from = getelementptr i32, ptr %q, i32 %square
  %value = load i32, ptr %from, !alias.scope !0
  %to = getelementptr i32, ptr %p, i32 %i
  store i32 %value, ptr %to, !noalias !0
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
