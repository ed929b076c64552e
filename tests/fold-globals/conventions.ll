; PASSES: globalopt

@table = global ptr @address_taken

; CHECK: define internal fastcc void @called()
define internal void @called() {
  ret void
}

; CHECK: define internal void @address_taken()
define internal void @address_taken() {
  ret void
}

; CHECK: define internal void @variadic(...)
define internal void @variadic(...) {
  ret void
}

; CHECK: define internal void @jumped_to()
define internal void @jumped_to() {
  ret void
}

; CHECK: call fastcc void @called()
define void @caller() {
  call void @called()
  call void @address_taken()
  call void (...) @variadic()
  musttail call void @jumped_to()
  ret void
}
