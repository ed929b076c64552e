; PASSES: licm
; RUN: lapidary opt %s --check-each --passes='loop<verify>(licm)' -o /dev/null

declare void @may_exit() memory(none)

; CHECK-LABEL: @hoisted(
; CHECK: mul i32 %a, %b
; CHECK-NEXT: udiv i32 %a, %b
; CHECK-NEXT: load i32, ptr %p
; CHECK: loop:
define void @hoisted(ptr %p, ptr noalias %out, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %product = mul i32 %a, %b
  %quotient = udiv i32 %a, %b
  %read = load i32, ptr %p
  %some = add i32 %product, %quotient
  %all = add i32 %some, %read
  %cell = getelementptr i32, ptr %out, i32 %i
  store i32 %all, ptr %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Only the load that cannot fault moves, and it no longer promises a defined value.
; CHECK-LABEL: @guarded(
; CHECK: load i32, ptr %known, align 4{{$}}
; CHECK: then:
; CHECK-NEXT: udiv
; CHECK-NEXT: load i32, ptr %p
define i32 @guarded(ptr %p, ptr dereferenceable(4) align 4 %known, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ult i32 %i, %b
  br i1 %wanted, label %then, label %latch
then:
  %quotient = udiv i32 %a, %b
  %read = load i32, ptr %p
  %safe = load i32, ptr %known, !noundef !{}
  %some = add i32 %quotient, %read
  %all = or i32 %some, %safe
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %all, %then ]
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; CHECK-LABEL: @stays(
; CHECK: loop:
; CHECK: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: load i32, ptr %p
; CHECK-NEXT: call void @may_exit()
; CHECK-NEXT: udiv
define void @stays(ptr %p, ptr %flag, i32 %b) {
entry:
  br label %loop
loop:
  %device = load volatile i32, ptr %flag
  %ready = load atomic i32, ptr %flag acquire, align 4
  %read = load i32, ptr %p
  call void @may_exit()
  %quotient = udiv i32 1, %b
  %more = icmp ult i32 %read, %quotient
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The inner loop may never end, and then nothing is divided.
; CHECK-LABEL: @after_endless(
; CHECK: latch:
; CHECK-NEXT: udiv
define void @after_endless(i1 %c, i32 %b) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %latch
latch:
  %quotient = udiv i32 1, %b
  %more = icmp eq i32 %quotient, 7
  br i1 %more, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: @sunk(
; CHECK: done:
; CHECK: mul i32
; CHECK-NEXT: add i32
; CHECK-NEXT: ret
define i32 @sunk(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %result = add i32 %square, %n
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret i32 %result
}
