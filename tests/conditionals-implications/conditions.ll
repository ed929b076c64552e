; PASSES: conditionals-implications

declare void @use(i1)
declare void @use32(i32)
declare void @use_pointer(ptr)

; CHECK-LABEL: @logic(
; CHECK: yes:
; CHECK-NEXT: @use(i1 true)
; CHECK-NEXT: @use(i1 false)
; CHECK-NEXT: @use32(i32 7)
; CHECK: no:
; CHECK-NEXT: @use(i1 %a)
define void @logic(i1 %a, i1 %b, i32 %x) {
  %not = xor i1 %b, true
  %seven = icmp eq i32 %x, 7
  %two = and i1 %a, %not
  %all = select i1 %two, i1 %seven, i1 false
  br i1 %all, label %yes, label %no
yes:
  call void @use(i1 %a)
  call void @use(i1 %b)
  call void @use32(i32 %x)
  ret void
no:
  call void @use(i1 %a)
  ret void
}

; CHECK-LABEL: @successor_listed_twice(
; CHECK: @use(i1 %c)
define void @successor_listed_twice(i1 %c) {
  br i1 %c, label %next, label %next
next:
  call void @use(i1 %c)
  ret void
}

; A join knows what all its edges agree on, though no branch above it says so.
; CHECK-LABEL: @agreement(
; CHECK: join:
; CHECK: @use(i1 true)
; CHECK: @use(i1 %small)
define void @agreement(i1 %c, i32 %x) {
  br i1 %c, label %left, label %right
left:
  %under10 = icmp ult i32 %x, 10
  br i1 %under10, label %join, label %out
right:
  %under20 = icmp ult i32 %x, 20
  br i1 %under20, label %join, label %out
join:
  %fits = icmp ult i32 %x, 20
  call void @use(i1 %fits)
  %small = icmp ult i32 %x, 10
  call void @use(i1 %small)
  ret void
out:
  ret void
}

; CHECK-LABEL: @two_entries(
; CHECK: @use(i1 %c)
; CHECK: @use(i1 %c)
define void @two_entries(i1 %c, i1 %again) {
  br i1 %c, label %first, label %second
first:
  call void @use(i1 %c)
  br label %second
second:
  call void @use(i1 %c)
  br i1 %again, label %first, label %out
out:
  ret void
}

; Pointers that compare equal may still belong to different objects.
; CHECK-LABEL: @pointers(
; CHECK: @use_pointer(ptr %p)
; CHECK: @use(i1 false)
define void @pointers(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  call void @use_pointer(ptr %p)
  store i8 0, ptr %p
  %null = icmp eq ptr %p, null
  call void @use(i1 %null)
  ret void
no:
  ret void
}

; CHECK-LABEL: @null_is_an_address(
; CHECK: @use(i1 %null)
define void @null_is_an_address(ptr %p) null_pointer_is_valid {
  store i8 0, ptr %p
  %null = icmp eq ptr %p, null
  call void @use(i1 %null)
  ret void
}

; CHECK-LABEL: @cases(
; CHECK: switch
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: ]
; CHECK: @use32(i32 1)
; CHECK: @use32(i32 0)
define void @cases(i32 %x) {
  %bit = and i32 %x, 1
  switch i32 %bit, label %other [ i32 1, label %one
                                  i32 5, label %out ]
one:
  call void @use32(i32 %bit)
  ret void
other:
  call void @use32(i32 %bit)
  ret void
out:
  ret void
}

; CHECK-LABEL: @leading_ones_through_a_pointer(
; CHECK: @use(i1 true)
; CHECK: @use(i1 %more)
define void @leading_ones_through_a_pointer(i64 %x, i64 %y) {
  %x.high = icmp uge i64 %x, -256
  %y.high = icmp uge i64 %y, -16
  %both = and i1 %x.high, %y.high
  br i1 %both, label %yes, label %no
yes:
  %pointer = inttoptr i64 %x to ptr
  %bits = ptrtoint ptr %pointer to i64
  %common = and i64 %bits, %y
  %high = icmp uge i64 %common, -256
  call void @use(i1 %high)
  %more = icmp uge i64 %common, -128
  call void @use(i1 %more)
  ret void
no:
  ret void
}
