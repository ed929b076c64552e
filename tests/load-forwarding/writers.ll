; PASSES: load-forwarding

; CHECK-LABEL: @one_writer(
; CHECK: ret i32 %x
define i32 @one_writer(ptr noalias %p, ptr %q, i32 %x, i1 %c) {
  store i32 %x, ptr %p
  br label %loop
loop:
  store i32 0, ptr %q
  br i1 %c, label %loop, label %done
done:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @two_writers(
; CHECK: ret i32 %v
define i32 @two_writers(ptr %p, i32 %x, i1 %c) {
  store i32 %x, ptr %p
  br i1 %c, label %again, label %done
again:
  store i32 0, ptr %p
  br label %done
done:
  %v = load i32, ptr %p
  ret i32 %v
}
