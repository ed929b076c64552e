; PASSES: mem2reg

declare void @may_throw()
declare void @use(i32)
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @into_catchswitch(
; CHECK: dispatch:
; CHECK-NEXT: %x = phi i32
; CHECK-NEXT: catchswitch
; CHECK: call void @use(i32 %x)
define void @into_catchswitch() personality ptr @__CxxFrameHandler3 {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  invoke void @may_throw() to label %second unwind label %dispatch
second:
  store i32 2, ptr %x
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %y = load i32, ptr %x
  call void @use(i32 %y) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

; CHECK-LABEL: @out_of_assembly(
; CHECK: %x = phi <vscale x 4 x i32>
define <vscale x 4 x i32> @out_of_assembly(<vscale x 4 x i32> %v) {
entry:
  %x = alloca <vscale x 4 x i32>
  store <vscale x 4 x i32> %v, ptr %x
  callbr void asm "", "!i"() to label %fall [label %join]
fall:
  store <vscale x 4 x i32> zeroinitializer, ptr %x
  br label %join
join:
  %y = load <vscale x 4 x i32>, ptr %x
  ret <vscale x 4 x i32> %y
}
