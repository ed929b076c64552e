@large = global i32 -2

define i32 @half(i32 %x) noinline {
  %half = lshr i32 %x, 1
  ret i32 %half
}

; Succeeds if half of the large number is positive.
define i32 @main() {
  %large = load i32, ptr @large
  %half = call i32 @half(i32 %large)
  %is_wrong = icmp slt i32 %half, 0
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
