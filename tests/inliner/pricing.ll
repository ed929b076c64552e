; RUN: lapidary opt %s --passes='inliner<threshold=20>(sroa,instcombine,simplifycfg)' --stats 2>%t | FileCheck %s
; RUN: grep -F 'Direct recursions discarded' %t
; RUN: grep -F 'No more inlining changes to be done' %t

declare void @work(i32)

define void @mostly_optional(i1 %wanted) {
  br i1 %wanted, label %long, label %out
long:
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @folds_with_its_arguments(
; CHECK-NEXT: call void @mostly_optional(i1 %c)
; CHECK-NEXT: call void @mostly_optional(i1 true)
; CHECK-NEXT: ret void
define void @folds_with_its_arguments(i1 %c) {
  call void @mostly_optional(i1 %c)
  call void @mostly_optional(i1 true)
  call void @mostly_optional(i1 false)
  ret void
}

define internal void @called_once() {
  call void @work(i32 4)
  call void @work(i32 5)
  call void @work(i32 6)
  ret void
}

; CHECK-LABEL: @takes_the_only_call(
; CHECK-NEXT: call void @work(i32 4)
define void @takes_the_only_call() {
  call void @called_once()
  ret void
}

define void @apply(ptr %f) {
  call void %f()
  ret void
}

define void @seven() {
  call void @work(i32 7)
  ret void
}

; The call through the pointer is direct after one round, and inlined in the next.
; CHECK-LABEL: @indirect(
; CHECK-NEXT: call void @work(i32 7)
define void @indirect() {
  call void @apply(ptr @seven)
  ret void
}

define void @recursive(i1 %again) {
  br i1 %again, label %more, label %out
more:
  call void @recursive(i1 %again)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @leaves_no_self_call(
; CHECK-NEXT: call void @recursive(i1 %c)
; CHECK-NEXT: ret void
define void @leaves_no_self_call(i1 %c) {
  call void @recursive(i1 %c)
  call void @recursive(i1 false)
  ret void
}
