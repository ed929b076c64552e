; PASSES: inliner<threshold=250>

declare void @may_throw()
declare void @quiet() nounwind
declare void @note(i32)
declare i32 @__gxx_personality_v0(...)
@inner_type = external constant ptr
@outer_type = external constant ptr

define void @cleans_up() personality ptr @__gxx_personality_v0 {
  call void @quiet()
  invoke void @may_throw() to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } catch ptr @inner_type
  call void @note(i32 0)
  resume { ptr, i32 } %exception
done:
  ret void
}

; CHECK-LABEL: @catches(
; CHECK: call void @quiet()
; CHECK: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: catch ptr @inner_type
; CHECK-NEXT: catch ptr @outer_type
; CHECK-NEXT: invoke void @note(i32 0)
; CHECK-NEXT: unwind label %handler
; CHECK-NOT: resume
; CHECK: }
define i32 @catches() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %second unwind label %handler
second:
  invoke void @cleans_up() to label %done unwind label %handler
handler:
  %where = phi i32 [ 1, %entry ], [ 2, %second ]
  %caught = landingpad { ptr, i32 } cleanup catch ptr @outer_type
  %selector = extractvalue { ptr, i32 } %caught, 1
  %sum = add i32 %where, %selector
  ret i32 %sum
done:
  ret i32 0
}

; CHECK-LABEL: @takes_the_personality() personality ptr @__gxx_personality_v0
; CHECK: resume
define void @takes_the_personality() {
  call void @cleans_up()
  ret void
}

define void @resumes(ptr %handle) {
  call void @llvm.coro.resume(ptr %handle)
  call void @llvm.debugtrap()
  ret void
}

; A few intrinsics run the program's own code, which may throw.
; CHECK-LABEL: @catches_from_a_coroutine(
; CHECK-NEXT: invoke void @resumes(
define void @catches_from_a_coroutine(ptr %handle) personality ptr @__gxx_personality_v0 {
  invoke void @resumes(ptr %handle) to label %done unwind label %handler
handler:
  landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}

; The pads of one function all have one type.
; CHECK-LABEL: @other_pad_type(
; CHECK-NEXT: invoke void @cleans_up()
define void @other_pad_type() personality ptr @__gxx_personality_v0 {
  invoke void @cleans_up() to label %done unwind label %handler
handler:
  landingpad i64 catch ptr null
  ret void
done:
  ret void
}

; CHECK-LABEL: @shares_the_handler(
; CHECK: {{^}}handler:
; CHECK: %caught = landingpad
; CHECK-NEXT: catch ptr @outer_type
; CHECK-NEXT: br label
; CHECK: phi i32 [ %where, %handler ], [ 2, %{{.*}} ], [ 1, %{{.*}} ]
; CHECK-NEXT: phi { ptr, i32 }
; CHECK-NEXT: ret i32
define i32 @shares_the_handler() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @cleans_up() to label %second unwind label %handler
second:
  invoke void @cleans_up() to label %done unwind label %handler
handler:
  %where = phi i32 [ 1, %entry ], [ 2, %second ]
  %caught = landingpad { ptr, i32 } catch ptr @outer_type
  ret i32 %where
done:
  ret i32 0
}
