; A slot that follows an inlined call stays in the entry block, where it is part of the frame.
; PASSES: inliner<threshold=250>

declare void @take(ptr)

define void @branches(i1 %c) {
  br i1 %c, label %side, label %done
side:
  call void @take(ptr null)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @slot_after_the_call(
; CHECK-NOT: br
; CHECK: %late = alloca i32
; CHECK: br i1 %c
define void @slot_after_the_call(i1 %c) {
  call void @branches(i1 %c)
  %late = alloca i32
  call void @take(ptr %late)
  ret void
}

; CHECK-LABEL: @bound_to_the_entry(
; CHECK-NOT: br
; CHECK: @llvm.localescape(
define void @bound_to_the_entry(i1 %c) {
  %slot = alloca i32
  call void @branches(i1 %c)
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}
