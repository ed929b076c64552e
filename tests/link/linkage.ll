; Each name gets the definition that llvm-link gives it.
; RUN: split-file %s parts && mv parts/* .
; RUN: llvm-link -S a.ll b.ll | FileCheck %s
; RUN: lapidary opt a.ll b.ll -o %t && opt -S %t | FileCheck %s
; RUN: diff <(llvm-link a.ll b.ll | lli; echo $?) <(lli %t; echo $?)

; CHECK-DAG: @strong_beats_weak = global i32 2
; CHECK-DAG: @strong_stays = global i32 1
; CHECK-DAG: @first_weak_wins = weak global i32 1
; CHECK-DAG: @weak_beats_linkonce = weak_odr global i32 2
; CHECK-DAG: @linkonce_beats_available = linkonce_odr global i32 2
; CHECK-DAG: @opterr = available_externally global i32 2
; CHECK-DAG: @larger_common = common global [4 x i32] zeroinitializer, align 32
; CHECK-DAG: @common_beats_weak = common global i32 0
; CHECK-DAG: @strong_beats_common = global i32 2
; CHECK-DAG: @environ = external global ptr
; CHECK-DAG: @still_optional = extern_weak global i32
; CHECK-DAG: @hidden_anywhere = hidden global i32 2
; CHECK-DAG: @protected_anywhere = protected global i32 2
; CHECK-DAG: @address_matters = constant i32 2
; CHECK-DAG: @list = appending global [3 x i32] [i32 1, i32 2, i32 3]
; CHECK-DAG: @public_keeps_name = global i32 2
; CHECK-DAG: @public_keeps_name.{{[0-9]+}} = internal global i32 1
; CHECK-DAG: @.str = private constant [4 x i8] c"one\00"
; CHECK-DAG: @.str.{{[0-9]+}} = private constant [4 x i8] c"two\00"
; CHECK-DAG: define i32 @overridden()
; CHECK-DAG: define internal i32 @helper()
; CHECK-DAG: define internal i32 @helper.{{[0-9]+}}()

;--- a.ll
@strong_beats_weak = weak global i32 1
@strong_stays = global i32 1
@first_weak_wins = weak global i32 1
@weak_beats_linkonce = linkonce_odr global i32 2
@linkonce_beats_available = available_externally global i32 2
@opterr = external global i32
@larger_common = common global i32 0, align 32
@common_beats_weak = weak global i32 1
@strong_beats_common = common global i32 0
@environ = external global ptr
@still_optional = extern_weak global i32
@hidden_anywhere = external hidden global i32
@protected_anywhere = external protected global i32
@address_matters = external constant i32
@list = appending global [1 x i32] [i32 1]
@uses = global [7 x ptr] [ptr @hidden_anywhere, ptr @protected_anywhere, ptr @address_matters, ptr @environ, ptr @linkonce_beats_available, ptr @opterr, ptr @still_optional]
@public_keeps_name = internal global i32 1
@.str = private constant [4 x i8] c"one\00"

declare i32 @puts(ptr)
declare i32 @second()

define weak i32 @overridden() {
  ret i32 1
}

define internal i32 @helper() {
  %mine = load i32, ptr @public_keeps_name
  ret i32 %mine
}

define i32 @main() {
  call i32 @puts(ptr @.str)
  %a = call i32 @helper()
  %b = call i32 @second()
  %c = call i32 @overridden()
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

;--- b.ll
@strong_beats_weak = global i32 2
@strong_stays = weak global i32 2
@first_weak_wins = weak global i32 2
@weak_beats_linkonce = weak_odr global i32 2
@linkonce_beats_available = linkonce_odr global i32 2
@opterr = available_externally global i32 2
@larger_common = common global [4 x i32] zeroinitializer, align 4
@common_beats_weak = common global i32 0
@strong_beats_common = global i32 2
@environ = extern_weak global ptr
@needs_it = global ptr @environ
@still_optional = extern_weak global i32
@hidden_anywhere = protected global i32 2
@protected_anywhere = global i32 2
@address_matters = unnamed_addr constant i32 2
@list = appending global [2 x i32] [i32 2, i32 3]
@uses_too = global ptr @linkonce_beats_available
@public_keeps_name = global i32 2
@.str = private constant [4 x i8] c"two\00"

declare i32 @puts(ptr)

define i32 @overridden() {
  ret i32 100
}

define internal i32 @helper() {
  ret i32 20
}

define i32 @second() {
  call i32 @puts(ptr @.str)
  %b = call i32 @helper()
  ret i32 %b
}
