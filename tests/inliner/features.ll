; PASSES: inliner

declare void @takes_a_vector(<8 x float>)
declare void @takes_a_number(i32)

define void @baseline(ptr %p) "target-cpu"="x86-64" "target-features"="+sse,+sse2" {
  store i8 1, ptr %p
  ret void
}

define void @wide(ptr %p) "target-cpu"="x86-64" "target-features"="+avx2" {
  store i8 2, ptr %p
  ret void
}

define void @passes_a_vector() "target-cpu"="x86-64" {
  call void @takes_a_vector(<8 x float> zeroinitializer)
  ret void
}

define void @passes_a_number() "target-cpu"="x86-64" {
  call void @takes_a_number(i32 3)
  ret void
}

; The processor has features that the function does not list.
; CHECK-LABEL: @lists_none(
; CHECK-NEXT: store i8 1
; CHECK-NEXT: call void @wide(
define void @lists_none(ptr %p) "target-cpu"="x86-64" {
  call void @baseline(ptr %p)
  call void @wide(ptr %p)
  ret void
}

; With AVX the vector would go in another register.
; CHECK-LABEL: @has_more(
; CHECK-NEXT: call void @passes_a_vector(
; CHECK-NEXT: call void @takes_a_number(
define void @has_more() "target-cpu"="x86-64" "target-features"="+avx" {
  call void @passes_a_vector()
  call void @passes_a_number()
  ret void
}
