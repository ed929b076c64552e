; PASSES: inliner<threshold=250>

define i32 @magnitude(i32 %x) {
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %y = sub i32 0, %x
  ret i32 %y
keep:
  ret i32 %x
}

define i32 @peek(ptr %p) noinline {
  %x = load i32, ptr %p
  ret i32 %x
}

define i32 @spoils_its_copy(ptr byval(i32) align 32 %p) {
  store i32 100, ptr %p
  %x = load i32, ptr %p
  ret i32 %x
}

define i32 @passes_on(ptr %p) {
  %x = tail call i32 @peek(ptr %p)
  ret i32 %x
}

define i32 @has_a_slot(i32 %x) {
  %own = alloca i32
  store i32 %x, ptr %own
  %y = call i32 @peek(ptr %own)
  ret i32 %y
}

define i32 @never_returns() {
  unreachable
}

; CHECK-LABEL: define i32 @counts_down(
; CHECK: call i32 @counts_down(
define i32 @counts_down(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %again
again:
  %less = sub i32 %n, 1
  %x = call i32 @counts_down(i32 %less)
  ret i32 %x
stop:
  ret i32 0
}

; Slots go to the entry, and a call that is handed one of ours is no tail call.
; CHECK-LABEL: define i32 @main(
; CHECK-NEXT: entry:
; CHECK-DAG: %own = alloca i32
; CHECK-DAG: alloca i32, align 32
; CHECK: br label %body
; CHECK-NOT: {{alloca|tail|call i32 @[^p]|@passes_on}}
; CHECK: }
define i32 @main() {
entry:
  %slot = alloca i32, align 64
  store i32 5, ptr %slot
  br label %body
body:
  %a = call i32 @magnitude(i32 -3)
  %b = call i32 @spoils_its_copy(ptr byval(i32) align 32 %slot)
  %c = call i32 @passes_on(ptr %slot)
  %d = call i32 @has_a_slot(i32 %a)
  %bc = add i32 %b, %c
  %sum = add i32 %bc, %d
  br i1 false, label %never, label %done
never:
  %e = call i32 @never_returns()
  ret i32 %e
done:
  ret i32 %sum
}
