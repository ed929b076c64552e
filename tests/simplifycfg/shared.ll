; PASSES: simplifycfg<join-branches>

declare void @effect()

; CHECK-LABEL: @both_store(
; CHECK-NEXT: getelementptr i32
; CHECK-NEXT: select i1 %c, i32 1, i32 2
; CHECK-NEXT: store
; CHECK-NEXT: ret void
define void @both_store(i1 %c, ptr %a, i64 %i) {
  br i1 %c, label %yes, label %no
yes:
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %p
  br label %join
no:
  %q = getelementptr i32, ptr %a, i64 %i
  store i32 2, ptr %q
  br label %join
join:
  ret void
}

; CHECK-LABEL: @loads_after_a_call(
; CHECK-NEXT: br i1 %c
define i32 @loads_after_a_call(i1 %c, ptr %p) {
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  %x = load i32, ptr %p
  ret i32 %x
no:
  %y = load i32, ptr %p
  ret i32 %y
}
