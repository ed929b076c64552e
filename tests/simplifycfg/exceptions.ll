; PASSES: simplifycfg

declare i32 @quiet() nounwind
declare i32 @may_throw()
declare i32 @__gxx_personality_v0(...)
declare i32 @__C_specific_handler(...)

; CHECK-LABEL: @needless_invokes(
; CHECK-NEXT: %x = call i32 @quiet()
; CHECK-NEXT: call i32 @may_throw()
; CHECK-NEXT: ret i32 %x
define i32 @needless_invokes() personality ptr @__gxx_personality_v0 {
  %x = invoke i32 @quiet() to label %next unwind label %catch
next:
  invoke i32 @may_throw() to label %done unwind label %pass_on
done:
  ret i32 %x
catch:
  landingpad { ptr, i32 } catch ptr null
  ret i32 0
pass_on:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; The result reaches the join on the invoke's own edge, and is not there on the other.
; CHECK-LABEL: @result_on_its_own_edge(
; CHECK: to label %join unwind label %catch
; CHECK: ret i32 %y
define i32 @result_on_its_own_edge() personality ptr @__gxx_personality_v0 {
entry:
  %x = invoke i32 @may_throw() to label %next unwind label %catch
next:
  br label %join
catch:
  landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  %y = phi i32 [ %x, %next ], [ poison, %catch ]
  ret i32 %y
}

; CHECK-LABEL: @faults_are_caught_too(
; CHECK-NEXT: invoke i32 @quiet()
define void @faults_are_caught_too() personality ptr @__C_specific_handler {
  invoke i32 @quiet() to label %done unwind label %finally
finally:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
