define internal i32 @helper(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %loaded = load i32, ptr %slot
  ret i32 %loaded
}

define i32 @sum(i32 %a, i32 %b) {
entry:
  %unused = mul i32 %a, %b
  %sum = add i32 %a, %b
  br label %last

last:
  %result = call i32 @helper(i32 %sum)
  ret i32 %result
}
