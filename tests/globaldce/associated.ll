; A global that another is tied to for the linker stays whole, whatever else would become of it.
; PASSES: globaldce,ipsccp,fold-globals,global-sroa,scalarize-arguments,globaldce

; CHECK: @unused = internal global i32 0
; CHECK-NEXT: @unread = internal global i32 0
; CHECK-NEXT: @pair = internal global { i32, i32 }
; CHECK-NEXT: @needed = internal global i32 0
; CHECK-NOT: @dead
; CHECK: define internal void @function(i32 %x)
; CHECK-NOT: null
@unused = internal global i32 0
@unread = internal global i32 0
@pair = internal global { i32, i32 } zeroinitializer
@needed = internal global i32 0
@dead = internal global i32 0
@dead_note = internal global i32 1, section "notes", !associated !{ptr @dead}
@a = global i32 1, section "notes", !associated !{ptr @unused}
@b = global i32 1, section "notes", !associated !{ptr @unread}
@c = global i32 1, section "notes", !associated !{ptr @pair}
@d = global i32 1, section "notes", !associated !{ptr @function}
@e = global i32 1, !implicit.ref !{ptr @needed}

define internal void @function(i32 %x) {
  ret void
}

define i32 @f(i32 %x) {
  call void @function(i32 %x)
  store i32 %x, ptr @unread
  %old = load i32, ptr @pair
  store i32 %x, ptr @pair
  ret i32 %old
}
