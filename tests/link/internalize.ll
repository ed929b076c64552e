; --internalize hides all but the entry points and what is needed by name, so that passes see a whole program.
; RUN: split-file %s parts && mv parts/* .
; RUN: lapidary opt a.ll b.ll --internalize=main,exported | opt -S | FileCheck %s
; RUN: lapidary opt a.ll b.ll --internalize=main -O1 -o %t && FileCheck %s --check-prefix=WHOLE --implicit-check-not=define < %t
; RUN: lli %t; test $? = 42

; CHECK-DAG: @kept = global i32 1
; CHECK-DAG: @in_assembly = global i32 1
; CHECK-DAG: @tentative = internal global i32 0
; CHECK-DAG: define i32 @main()
; CHECK-DAG: define i32 @exported()
; CHECK-DAG: define internal i32 @twice(i32 %x) {
; CHECK-DAG: define internal void @unused()

; WHOLE: define i32 @main()
; WHOLE-NEXT: ret i32 42

;--- a.ll
module asm "# in_assembly"
@kept = global i32 1
@in_assembly = global i32 1
@tentative = common global i32 0
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

declare i32 @twice(i32)

define i32 @main() {
  %y = call i32 @twice(i32 21)
  ret i32 %y
}

;--- b.ll
$twice = comdat any

define weak hidden i32 @twice(i32 %x) comdat {
  %y = add i32 %x, %x
  ret i32 %y
}

define i32 @exported() {
  ret i32 0
}

define void @unused() {
  ret void
}
