; PASSES: ipsccp
; RUN: diff <(lapidary opt %s --passes=ipsccp -j1) <(lapidary opt %s --passes=ipsccp -j3)
; RUN: lapidary opt %s --passes=ipsccp --disable-output --trace %t.json && grep -q 'Globals analysed' %t.json && grep -q 'Globals rewritten' %t.json

@mode = internal global i32 0
@counter = internal global i32 0
@table = global i32 5

; Only a call that cannot run passes another value.
; CHECK-LABEL: @scale(
; CHECK-NEXT: ret i32 21
define internal i32 @scale(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}

; CHECK-LABEL: @countdown(
; CHECK: call i32 @countdown(i32 %less, i32 7)
; CHECK: ret i32 7
define internal i32 @countdown(i32 %n, i32 %fixed) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, 1
  %inner = call i32 @countdown(i32 %less, i32 %fixed)
  br label %end
end:
  %result = phi i32 [ %fixed, %0 ], [ %inner, %more ]
  ret i32 %result
}

; CHECK-LABEL: @invoked(
; CHECK-NEXT: ret i32 4
define internal i32 @invoked(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @variadic(
; CHECK-NEXT: ret i32 1
define internal i32 @variadic(i32 %x, ...) {
  ret i32 %x
}

; What it reads is no longer an argument's memory.
; CHECK-LABEL: @reads(
; CHECK-SAME: [[READS:#[0-9]+]]
; CHECK-NEXT: load i32, ptr @table
define internal i32 @reads(ptr %p) memory(argmem: read) {
  %x = load i32, ptr %p
  ret i32 %x
}

define i32 @personality(...) {
  ret i32 0
}

; CHECK-LABEL: @main(
; CHECK-NOT: @mode
; CHECK-NOT: i32 8
; CHECK: store i32 %read, ptr @counter
; CHECK: %count = load i32, ptr @counter
; CHECK-NEXT: %sum = add i32 26, %count
define i32 @main() personality ptr @personality {
  %mode = load i32, ptr @mode
  %is_set = icmp ne i32 %mode, 0
  br i1 %is_set, label %never, label %always
never:
  store i32 2, ptr @mode
  call i32 @scale(i32 8)
  br label %always
always:
  store i32 %mode, ptr @mode
  %seven = call i32 @countdown(i32 3, i32 7)
  %scaled = call i32 @scale(i32 %seven)
  %one = call i32 (i32, ...) @variadic(i32 1, i32 2)
  %read = call i32 @reads(ptr @table) memory(argmem: read)
  store i32 %read, ptr @counter
  %four = invoke i32 @invoked(i32 4) to label %next unwind label %pad
next:
  %five = add i32 %one, %four
  %known = add i32 %scaled, %five
  %count = load i32, ptr @counter
  %sum = add i32 %known, %count
  ret i32 %sum
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; CHECK: attributes [[READS]] = { memory(
; CHECK-NOT: memory(argmem: read)
