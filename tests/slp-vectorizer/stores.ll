; PASSES: slp-vectorizer,dce

declare void @may_throw() memory(none)

; CHECK-LABEL: @sums(
; CHECK: load <2 x double>, ptr %b
; CHECK: fmul <2 x double>
; CHECK: store <2 x double> {{.*}}, ptr %a
; CHECK-NOT: store
define void @sums(ptr noalias %a, ptr %b, double %c) #0 {
  %x = load double, ptr %b, align 8
  %cx = fmul double %x, %c
  store double %cx, ptr %a, align 8
  %b1 = getelementptr i8, ptr %b, i64 8
  %y = load double, ptr %b1, align 8
  %cy = fmul nnan double %c, %y
  %a1 = getelementptr i8, ptr %a, i64 8
  store double %cy, ptr %a1, align 8
  ret void
}

; The second load may read what the first store wrote.
; CHECK-LABEL: @may_overlap(
; CHECK-NOT: <2 x
define void @may_overlap(ptr %a, ptr %b) #0 {
  %x = load i64, ptr %b, align 8
  store i64 %x, ptr %a, align 8
  %b1 = getelementptr i8, ptr %b, i64 8
  %y = load i64, ptr %b1, align 8
  %a1 = getelementptr i8, ptr %a, i64 8
  store i64 %y, ptr %a1, align 8
  ret void
}

; CHECK-LABEL: @seen_by_a_handler(
; CHECK-NOT: <2 x
define void @seen_by_a_handler(ptr %a) #0 {
  store i64 0, ptr %a, align 8
  call void @may_throw()
  %a1 = getelementptr i8, ptr %a, i64 8
  store i64 0, ptr %a1, align 8
  ret void
}

; CHECK-LABEL: @no_gain(
; CHECK-NOT: <2 x
; CHECK: ret void
define void @no_gain(ptr %a, i64 %x, i64 %y) #0 {
  store i64 %x, ptr %a, align 8
  %a1 = getelementptr i8, ptr %a, i64 8
  store i64 %y, ptr %a1, align 8
  ret void
}

attributes #0 = { "target-features"="+sse2" }
