; Naming a slot for the frame's funclets is nothing that others see, so it may move.
; RUN: lapidary opt %s --passes=inliner --check-each --disable-output 2>&1 | FileCheck %s
; CHECK: check-each: judged 1 of 1

declare void @take(ptr)

define void @branches(i1 %c) {
  br i1 %c, label %call, label %done
call:
  call void @take(ptr null)
  br label %done
done:
  ret void
}

define void @escapes(i1 %c) {
  %slot = alloca i32
  call void @branches(i1 %c)
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}
