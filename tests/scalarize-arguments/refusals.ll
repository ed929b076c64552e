; Every function keeps its signature and its body.
; RUN: diff <(lapidary opt %s) <(lapidary opt %s --verify-each --passes=scalarize-arguments)

@pointer = global ptr @address_taken
@shared = global [8 x i32] zeroinitializer

declare void @use(...)

define void @public(i32 %unused) {
  ret void
}

define linkonce_odr void @one_of_many(i32 %unused) {
  ret void
}

define internal void @address_taken(i32 %unused) {
  ret void
}

define internal void @called_as_other_type(i32 %unused) {
  ret void
}

define internal void @variadic(i32 %unused, ...) {
  ret void
}

define internal void @tail_called(i32 %unused) {
  ret void
}

define internal void @calls_tail(i32 %unused) {
  musttail call void @tail_called(i32 0)
  ret void
}

define internal void @naked(i32 %unused) naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

define internal void @called_by_optnone(i32 %unused) {
  ret void
}

define internal void @untouched(i32 %unused) noinline optnone {
  call void @called_by_optnone(i32 0)
  ret void
}

define internal void @on_the_stack(ptr inalloca(i32) %unused) {
  ret void
}

define internal ghccc void @pinned_registers(i32 %unused) {
  ret void
}

define internal void @counted(i32 %unused, i32 %size) allocsize(1) {
  ret void
}

define internal void @labelled(i32 %unused) {
  br label %block
block:
  call void (...) @use(ptr blockaddress(@labelled, %block))
  ret void
}

define internal void @before_sret({ i32, i32 } %pair, ptr sret({ i32, i32 }) %out) {
  store { i32, i32 } %pair, ptr %out
  ret void
}

define internal void @too_wide([32 x i8] %bytes) {
  store [32 x i8] %bytes, ptr @shared
  ret void
}

define internal void @memory(
    ptr dereferenceable(4) %aliased, ptr noalias %maybe_null, ptr noalias dereferenceable(4) %short,
    ptr byval(i32) %written, ptr byval(i32) %escapes, ptr byval(i32) %volatile,
    ptr byval([8 x i32]) %indexed, ptr byval([8 x i32]) %vector) {
  store i32 1, ptr @shared
  %a = load i32, ptr %aliased
  %b = load i32, ptr %maybe_null
  %c = load i64, ptr %short
  store i32 %a, ptr %written
  %d = load volatile i32, ptr %volatile
  %element = getelementptr i32, ptr %indexed, i32 %a
  %e = load i32, ptr %element
  %f = load <8 x i32>, ptr %vector
  call void (...) @use(i32 %b, i64 %c, ptr %escapes, i32 %e, <8 x i32> %f)
  ret void
}

define void @caller(ptr %p) {
  %arguments = alloca inalloca i32
  call void @on_the_stack(ptr inalloca(i32) %arguments)
  call void @public(i32 0)
  call void @one_of_many(i32 0)
  call void @address_taken(i32 0)
  call void @called_as_other_type(i32 0)
  call void @called_as_other_type(i64 0)
  call void (i32, ...) @variadic(i32 0, i32 1)
  call void @calls_tail(i32 0)
  call void @naked(i32 0)
  call void @untouched(i32 0)
  call ghccc void @pinned_registers(i32 0)
  call void @counted(i32 0, i32 1)
  call void @labelled(i32 0)
  call void @before_sret({ i32, i32 } zeroinitializer, ptr sret({ i32, i32 }) %p)
  call void @too_wide([32 x i8] zeroinitializer)
  call void @memory(
      ptr @shared, ptr %p, ptr %p, ptr byval(i32) %p, ptr byval(i32) %p, ptr byval(i32) %p,
      ptr byval([8 x i32]) %p, ptr byval([8 x i32]) %p)
  ret void
}
