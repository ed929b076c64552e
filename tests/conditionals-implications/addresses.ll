; PASSES: conditionals-implications

; CHECK-LABEL: @through_a_pointer(
; CHECK: ret i1 true
define i1 @through_a_pointer(i64 %x) {
  %tagged = or i64 %x, -16
  %masked = and i64 %tagged, -4
  %pointer = inttoptr i64 %masked to ptr
  %back = ptrtoint ptr %pointer to i64
  %high = icmp uge i64 %back, -16
  ret i1 %high
}

; The low half of an address that is not null may be zero.
; CHECK-LABEL: @truncated(
; CHECK: ret i1 %zero
define i1 @truncated(ptr nonnull %pointer) {
  %low = ptrtoint ptr %pointer to i32
  %zero = icmp eq i32 %low, 0
  ret i1 %zero
}

; A narrow number is extended with zeros, not with its sign.
; CHECK-LABEL: @extended(
; CHECK-NOT: ret i1 true
define i1 @extended(i32 %x) {
  %negative = or i32 %x, -16
  %pointer = inttoptr i32 %negative to ptr
  %back = ptrtoint ptr %pointer to i64
  %high = icmp uge i64 %back, -16
  ret i1 %high
}
