define i32 @ratio(i32 %a, i32 %b) {
  %half = udiv i32 %a, 2
  %ratio = udiv i32 %half, %b
  ret i32 %ratio
}
