; PASSES: mem2reg

declare void @take(ptr)
declare swiftcc void @fail(ptr swifterror)

; CHECK-LABEL: @stays_in_memory(
; CHECK-NEXT: %passed = alloca
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %atomic = alloca
; CHECK-NEXT: %punned = alloca
; CHECK-NEXT: %itself = alloca
; CHECK-NEXT: %compared = alloca
; CHECK-NEXT: %error = alloca
define i1 @stays_in_memory(ptr %other) {
  %passed = alloca i32
  %volatile = alloca i32
  %atomic = alloca i32
  %punned = alloca i32
  %itself = alloca ptr
  %compared = alloca i32
  %error = alloca swifterror ptr
  call void @take(ptr %passed)
  store volatile i32 1, ptr %volatile
  store atomic i32 1, ptr %atomic seq_cst, align 4
  store i32 1, ptr %punned
  %float = load float, ptr %punned
  store ptr %itself, ptr %itself
  store ptr null, ptr %error
  %same = icmp eq ptr %compared, %other
  ret i1 %same
}
