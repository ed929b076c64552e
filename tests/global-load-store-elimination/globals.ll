; PASSES: global-load-store-elimination

@g = global i32 0
declare void @unknown()

; CHECK-LABEL: @merged(
; CHECK-NOT: store i32 0
; CHECK: phi i32 [ 1, %entry ], [ 2, %again ]
; CHECK-NOT: load
define i32 @merged(i1 %c) {
entry:
  store i32 0, ptr @g
  store i32 1, ptr @g
  br i1 %c, label %again, label %done
again:
  store i32 2, ptr @g
  br label %done
done:
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @clobbered_on_one_path(
; CHECK: done:
; CHECK-NEXT: load
define i32 @clobbered_on_one_path(i1 %c) {
  store i32 1, ptr @g
  br i1 %c, label %call, label %done
call:
  call void @unknown()
  br label %done
done:
  %v = load i32, ptr @g
  ret i32 %v
}

; CHECK-LABEL: @read_between(
; CHECK: store i32 1
define void @read_between() {
  store i32 1, ptr @g
  call void @unknown()
  store i32 2, ptr @g
  ret void
}
