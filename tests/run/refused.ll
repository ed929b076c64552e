; What the interpreter cannot hold or make sense of ends the run with a message.
; RUN: for f in $(sed -n 's/^define void @\([a-z_]*\)().*/\1/p' %s); do lapidary run %s --entry $f 2>&1; echo "status $?"; done > %t
; RUN: FileCheck %s < %t

; It is never walked.
@llvm.global_ctors = appending global [400000000000000 x { i32, ptr, ptr }] zeroinitializer

define void @vast() {
  %copy = freeze [1000 x [1000 x [1000 x {}]]] undef
  ret void
}
; CHECK: does not support a value with over 4194304 members
; CHECK: status 1

define void @no_operand() {
  %number = call float @llvm.fptosi.sat()
  ret void
}
; CHECK: does not support the external function `llvm.fptosi.sat`
; CHECK: status 1

define void @other_lanes() {
  %copy = call nnan <8 x float> @llvm.ssa.copy(<2 x float> zeroinitializer)
  ret void
}
; CHECK: does not support an op with operands of these types
; CHECK: status 1

define void @other_widths() {
  %sum = call i32 @llvm.vector.reduce.add(i8 1, i64 2)
  ret void
}
; CHECK: does not support the external function `llvm.vector.reduce.add`
; CHECK: status 1

define void @other_signature() {
  %callee = freeze ptr @other_widths
  %mark = call i256 %callee()
  ret void
}
; CHECK: undefined behaviour: a call of a function of another type
; CHECK: status 1

declare void @llvm.donothing()

define void @other_intrinsic_signature() {
  %mark = call i256 @llvm.donothing()
  ret void
}
; CHECK: undefined behaviour: a call of a function of another type
; CHECK: status 1
