; PASSES: early-cse

declare void @use(...)
declare i32 @pure(i32) memory(none)
declare i32 @across_threads(i32) convergent nounwind willreturn memory(none)
declare noalias ptr @fresh() nounwind willreturn memory(none)

; CHECK-LABEL: @keeps_common_promises(
; CHECK-NEXT: %a = add nsw i32 %x, %y
; CHECK-NEXT: %c = icmp ult i32 %x, %y
; CHECK-NEXT: %e = getelementptr nusw i8
; CHECK-NEXT: %g = fmul nnan float
; CHECK-NEXT: @use(i32 %a, i32 %a, i1 %c, i1 %c, ptr %e, ptr %e, float %g, float %g)
define void @keeps_common_promises(i32 %x, i32 %y, ptr %p, float %r) {
  %a = add nuw nsw i32 %x, %y
  %b = add nsw i32 %y, %x
  %c = icmp samesign ult i32 %x, %y
  %d = icmp ugt i32 %y, %x
  %e = getelementptr inbounds i8, ptr %p, i32 %x
  %f = getelementptr nusw i8, ptr %p, i32 %x
  %g = fmul fast float %r, %r
  %h = fmul nnan float %r, %r
  call void (...) @use(i32 %a, i32 %b, i1 %c, i1 %d, ptr %e, ptr %f, float %g, float %h)
  ret void
}

; CHECK-LABEL: @calls(
; CHECK: @use(i32 %a, i32 %a, i32 %c, i32 %d, ptr %e, ptr %f, i32 %g, i32 %h)
define void @calls(i32 %x) {
  %a = call i32 @pure(i32 %x)
  %b = call i32 @pure(i32 %x)
  %c = call i32 @across_threads(i32 %x)
  %d = call i32 @across_threads(i32 %x)
  %e = call ptr @fresh()
  %f = call ptr @fresh()
  %g = call i32 asm sideeffect "", "=r"() nounwind memory(none)
  %h = call i32 asm sideeffect "", "=r"() nounwind memory(none)
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, ptr %e, ptr %f, i32 %g, i32 %h)
  ret void
}

; CHECK-LABEL: @only_below(
; CHECK: @use(i1 true, i32 %a)
; CHECK: @use(i1 %c, i32 %b)
define void @only_below(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %a = mul i32 %x, %x
  %known = and i1 %c, true
  %kept = xor i1 %known, false
  call void (...) @use(i1 %kept, i32 %a)
  br label %join
join:
  %b = mul i32 %x, %x
  %unknown = and i1 %c, true
  call void (...) @use(i1 %unknown, i32 %b)
  ret void
}

; A coroutine may go on in another thread.
; CHECK-LABEL: @coroutine(
; CHECK: @use(i32 %a, i32 %b)
define void @coroutine() presplitcoroutine {
  %a = call i32 @pure(i32 0)
  %b = call i32 @pure(i32 0)
  call void (...) @use(i32 %a, i32 %b)
  ret void
}
