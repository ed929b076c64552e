; PASSES: loop<verify>(loop-rotate)

declare void @use(ptr)
declare i1 @more()

; The marks of a lifetime take an alloca itself, never a phi.
; CHECK-LABEL: @marked_in_body(
; CHECK-NOT: phi
define void @marked_in_body() {
entry:
  br label %head
head:
  %slot = alloca i32
  %go = call i1 @more()
  br i1 %go, label %body, label %done
body:
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @use(ptr %slot)
  br label %head
done:
  ret void
}

; CHECK-LABEL: @marked_after(
; CHECK-NOT: phi
define void @marked_after() {
entry:
  br label %loop
loop:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @use(ptr %slot)
  %go = call i1 @more()
  br i1 %go, label %loop, label %done
done:
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
