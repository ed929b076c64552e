; PASSES: globaldce
; RUN: not grep gone %t

$pair = comdat any
$gone_group = comdat any

; CHECK-DAG: @exported = global ptr @held
; CHECK-DAG: @held = internal global
; CHECK-DAG: @used = internal global
; CHECK-DAG: @companion = linkonce_odr global
; CHECK-DAG: @alias = alias void (), ptr @aliased
@exported = global ptr @held
@held = internal global ptr @pair
@used = internal global i8 0
@companion = linkonce_odr global i8 0, comdat($pair)
@gone_variable = private constant ptr @gone_even
@gone_declaration = external global i8
@gone_group = linkonce_odr global i8 0, comdat
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@alias = alias void (), ptr @aliased

; CHECK-DAG: define linkonce_odr void @pair()
define linkonce_odr void @pair() comdat {
  ret void
}

; CHECK-DAG: define internal void @aliased()
define internal void @aliased() {
  ret void
}

; CHECK-DAG: define weak_odr void @weak()
define weak_odr void @weak() {
  ret void
}

define internal void @gone_even() {
  call void @gone_odd()
  ret void
}

define available_externally void @gone_odd() {
  call void @gone_even()
  ret void
}
