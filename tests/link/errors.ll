; What llvm-link refuses is refused, in the file and at the place that is to blame.
; RUN: split-file %s parts && mv parts/* .
; RUN: for file in twice kind size appending flag broken; do llvm-link a.ll $file.ll -o /dev/null 2> /dev/null && exit 1; lapidary opt a.ll empty.ll $file.ll -o %t; echo "status $?"; done 2>&1 | FileCheck %s
; RUN: test ! -e %t
; RUN: (lapidary opt a.ll other.mlir; lapidary opt a.ll --internalize=f,mian; lapidary opt other.mlir --internalize=f; lapidary opt a.ll absent.ll; true) 2>&1 | FileCheck %s --check-prefix=USE

; CHECK: twice.ll:2:{{[0-9]+}}: error: '@f' is already defined in a.ll
; CHECK-NEXT: define void @f() {
; CHECK: status 1
; CHECK-NEXT: kind.ll:2:1: error: the comdat '$c' has another selection kind in a.ll
; CHECK: status 1
; CHECK-NEXT: size.ll:2:1: error: the comdat '$c' has another size in a.ll
; CHECK: status 1
; CHECK-NEXT: appending.ll:1:1: error: '@list' has another element type
; CHECK: status 1
; CHECK-NEXT: flag.ll:1:1: error: the module flag 'wchar_size' has another value in a.ll
; CHECK: status 1
; CHECK-NEXT: broken.ll:1:{{[0-9]+}}: error:
; CHECK: status 1

; USE: other.mlir: error: only LLVM IR can be linked
; USE: a.ll: error: the entry point 'mian' is not defined
; USE: other.mlir: error: only LLVM IR can be internalized
; USE: cannot read absent.ll

;--- a.ll
$c = comdat samesize
@c = global i32 0, comdat
@list = appending global [1 x i32] [i32 1]
define void @f() {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
;--- empty.ll
;--- twice.ll
@g = global i32 0
define void @f() {
  ret void
}
;--- kind.ll
$c = comdat any
@c = global i32 0, comdat
;--- size.ll
$c = comdat samesize
@c = global i64 0, comdat
;--- appending.ll
@list = appending global [1 x i8] [i8 1]
;--- flag.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 2}
;--- broken.ll
@g = global i32 nothing
;--- other.mlir
func.func @f() {
  return
}
