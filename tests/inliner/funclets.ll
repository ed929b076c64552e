; PASSES: inliner<threshold=250>

declare void @may_throw()
declare i32 @__CxxFrameHandler3(...)

define void @throws() {
  call void @may_throw()
  ret void
}

define void @resumes(ptr %handle) {
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

define void @stores(ptr %p) {
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: invoke void @throws()
; CHECK: invoke void @resumes(
; CHECK: store i32 0, ptr %p
; CHECK: call void @throws() [ "funclet"(token %pad) ]
define void @caller(ptr %p) personality ptr @__CxxFrameHandler3 {
  invoke void @throws() to label %second unwind label %cleanup
second:
  invoke void @resumes(ptr %p) to label %third unwind label %cleanup
third:
  invoke void @stores(ptr %p) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @throws() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
