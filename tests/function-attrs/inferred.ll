; RUN: lapidary opt %s --passes=function-attrs | opt -S | FileCheck %s

@global = global i32 0
declare void @unknown(ptr)
declare noalias ptr @allocate()

; CHECK: Function Attrs: nofree norecurse nounwind willreturn memory(argmem: readwrite)
; CHECK-NEXT: @copies(ptr writeonly captures(none) %to, ptr readonly captures(none) %from)
define void @copies(ptr %to, ptr %from) {
  %slot = alloca i32
  %x = load i32, ptr %from
  store i32 %x, ptr %slot
  store i32 %x, ptr %to
  ret void
}

; What the callee does to its arguments is done to a global here.
; CHECK: Function Attrs: {{.*}} memory(readwrite, argmem: none, inaccessiblemem: none
; CHECK-NEXT: @passes_a_global()
define void @passes_a_global() {
  call void @copies(ptr @global, ptr @global)
  ret void
}

; CHECK: Function Attrs: nofree nounwind memory(write, inaccessiblemem: none
; CHECK-NEXT: @recursion_passes_a_global(
define void @recursion_passes_a_global(ptr %p, i1 %again) {
  store i32 0, ptr %p
  br i1 %again, label %more, label %out
more:
  call void @recursion_passes_a_global(ptr @global, i1 false)
  br label %out
out:
  ret void
}

; CHECK: Function Attrs: nofree norecurse nounwind memory(none)
; CHECK-NEXT: @may_not_end(
define void @may_not_end(i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %out
out:
  ret void
}

; CHECK: Function Attrs: nofree norecurse nounwind{{$}}
; CHECK-NEXT: @volatile(ptr {{.*}}captures(address) %p)
define i32 @volatile(ptr %p) {
  %x = load volatile i32, ptr %p
  ret i32 %x
}

; CHECK-NOT: Function Attrs
; CHECK: @lets_out(ptr %p)
define void @lets_out(ptr %p) {
  call void @unknown(ptr %p)
  ret void
}

; CHECK-NOT: Function Attrs
; CHECK: @may_be_another_copy(ptr %p)
define linkonce_odr void @may_be_another_copy(ptr %p) {
  ret void
}

; CHECK: define noalias ptr @wraps_an_allocation()
define ptr @wraps_an_allocation() {
  %p = call ptr @allocate()
  ret ptr %p
}

; CHECK: define ptr @shares_an_allocation()
define ptr @shares_an_allocation() {
  %p = call ptr @allocate()
  store ptr %p, ptr @global
  ret ptr %p
}
