; PASSES: licm,simplifycfg
; RUN: lapidary opt %s --check-each --passes=licm -o /dev/null

@total = global i32 0, align 4

declare void @may_throw() memory(none) willreturn

; CHECK-LABEL: @promoted(
; CHECK: load i32, ptr @total
; CHECK: loop:
; CHECK-NOT: @total
; CHECK: done:
; CHECK-NEXT: store i32 %new, ptr @total
define void @promoted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr @total
  %new = add i32 %old, %i
  store i32 %new, ptr @total
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A store at the exit would race with another thread where the loop makes none.
; CHECK-LABEL: @seldom_stored(
; CHECK: load i32, ptr @total
; CHECK: then:
; CHECK-NEXT: add
; CHECK-NEXT: store i32 %new, ptr @total
; CHECK: done:
; CHECK-NEXT: ret void
define void @seldom_stored(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp eq i32 %i, %n
  br i1 %wanted, label %then, label %latch
then:
  %old = load i32, ptr @total
  %new = add i32 %old, %i
  store i32 %new, ptr @total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Whoever catches the exception sees the total so far.
; CHECK-LABEL: @throws(
; CHECK: loop:
; CHECK: store i32 %new, ptr @total
; CHECK-NEXT: call void @may_throw()
define void @throws() {
entry:
  br label %loop
loop:
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  call void @may_throw()
  %more = icmp ult i32 %new, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @aliased(
; CHECK: loop:
; CHECK-NEXT: load i32, ptr @total
; CHECK: store i32 %new, ptr @total
; CHECK-NEXT: store i32 9, ptr %p
define void @aliased(ptr %p) {
entry:
  br label %loop
loop:
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  store i32 9, ptr %p
  %more = icmp ult i32 %new, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}
