; A comdat is taken whole from one input, and a constructor runs only with the definition it names.
; RUN: split-file %s parts && mv parts/* .
; RUN: llvm-link -S a.ll b.ll | FileCheck %s --implicit-check-not='i32 99'
; RUN: lapidary opt a.ll b.ll | opt -S | FileCheck %s --implicit-check-not='i32 99'

; CHECK-DAG: $first = comdat any
; CHECK-DAG: $largest = comdat largest
; CHECK-DAG: @first = linkonce_odr global i32 1, comdat
; CHECK-DAG: @companion = linkonce_odr global i32 1, comdat($first)
; CHECK-DAG: @largest = global i64 2, comdat
; CHECK-DAG: @same = global i32 1, comdat
; CHECK-DAG: @exact = global i32 7, comdat
; CHECK-DAG: @llvm.global_ctors = appending global [2 x {{.*}}] [{{.*}} { i32 1, ptr @init, ptr @first }, {{.*}} { i32 2, ptr @always, ptr null }]

;--- a.ll
$first = comdat any
$largest = comdat largest
$same = comdat samesize
$exact = comdat exactmatch
@first = linkonce_odr global i32 1, comdat
@companion = linkonce_odr global i32 1, comdat($first)
@largest = global i32 99, comdat
@same = global i32 1, comdat
@exact = global i32 7, comdat
@user = global ptr @companion
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @first }]

define internal void @init() comdat($first) {
  store i32 3, ptr @first
  ret void
}

;--- b.ll
$first = comdat any
$largest = comdat largest
$same = comdat samesize
$exact = comdat exactmatch
@first = linkonce_odr global i32 99, comdat
@companion = linkonce_odr global i32 99, comdat($first)
@largest = global i64 2, comdat
@same = global i32 99, comdat
@exact = global i32 7, comdat
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 99, ptr @init, ptr @first }, { i32, ptr, ptr } { i32 2, ptr @always, ptr null }]

define internal void @init() comdat($first) {
  store i32 99, ptr @first
  ret void
}

define void @always() {
  ret void
}
