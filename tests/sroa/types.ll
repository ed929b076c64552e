; PASSES: sroa
target datalayout = "E-p:32:32-p1:32:32-p2:32:32-ni:2"

; CHECK-LABEL: @first_byte_is_highest(
; CHECK: [[HIGH:%.*]] = lshr i32 %x, 24
; CHECK: [[BYTE:%.*]] = trunc i32 [[HIGH]] to i8
; CHECK: ret i8 [[BYTE]]
define i8 @first_byte_is_highest(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  %y = load i8, ptr %s
  ret i8 %y
}

; CHECK-LABEL: @poison_keeps_to_its_part(
; CHECK-NEXT: ret i16 %x
define i16 @poison_keeps_to_its_part(i16 %x) {
  %s = alloca i32
  store i32 poison, ptr %s
  store i16 %x, ptr %s
  %y = load i16, ptr %s
  ret i16 %y
}

; CHECK-LABEL: @pointer_keeps_its_provenance(
; CHECK: ret ptr %p
define ptr @pointer_keeps_its_provenance(ptr %p, ptr %out) {
  %s = alloca i32
  store ptr %p, ptr %s
  %number = load i32, ptr %s
  store i32 %number, ptr %out
  %q = load ptr, ptr %s
  ret ptr %q
}

; An x87 register would quieten an integer that looks like a signalling NaN.
; CHECK-LABEL: @union_is_held_as_integer(
; CHECK: phi i32
define i32 @union_is_held_as_integer(i1 %c, i32 %number, float %real) {
entry:
  %s = alloca float
  store i32 %number, ptr %s
  br i1 %c, label %side, label %join
side:
  store float %real, ptr %s
  br label %join
join:
  %y = load i32, ptr %s
  ret i32 %y
}

; The type that is chosen does not depend on which access is met first.
; CHECK-LABEL: @one_lane(
; CHECK-COUNT-2: phi i32
define i32 @one_lane(i1 %c, i32 %x, <1 x i32> %v) {
entry:
  %s = alloca i32
  %t = alloca i32
  store i32 %x, ptr %s
  store <1 x i32> %v, ptr %t
  br i1 %c, label %side, label %join
side:
  store <1 x i32> %v, ptr %s
  store i32 %x, ptr %t
  br label %join
join:
  %y = load i32, ptr %s
  %z = load i32, ptr %t
  ret i32 %y
}

; CHECK-LABEL: @other_address_space(
; CHECK-NEXT: alloca
define ptr addrspace(1) @other_address_space(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  %q = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %q
}

; CHECK-LABEL: @pointer_without_a_number(
; CHECK-NEXT: alloca
define i32 @pointer_without_a_number(ptr addrspace(2) %p) {
  %s = alloca i32
  store ptr addrspace(2) %p, ptr %s
  %y = load i32, ptr %s
  ret i32 %y
}

; CHECK-LABEL: @lanes_smaller_than_bytes(
; CHECK-NEXT: alloca
define i8 @lanes_smaller_than_bytes(<16 x i1> %v) {
  %s = alloca <16 x i1>
  store <16 x i1> %v, ptr %s
  %y = load i8, ptr %s
  ret i8 %y
}
