; RUN: lapidary opt %s --passes='print<scalar-evolution>' -o %t 2>&1 | FileCheck %s

target datalayout = "e-i64:64-n8:16:32:64"

; The guard spares the count its maximum, and each spelling of an address gives the same form.
; CHECK-LABEL: 'spellings'
; CHECK: loop %loop: back edges (sext(%n) + -1), at most 2147483646
; CHECK: %i = {0,+,1}<%loop> nuw nsw
; CHECK: %walker = {(%a + 4),+,8}<%loop> nuw
; CHECK: %shifted = {(%a + 4),+,8}<%loop>
; CHECK: %split = {(%a + 4),+,8}<%loop>
define void @spellings(ptr %a, i32 %n) {
entry:
  %first = getelementptr inbounds i8, ptr %a, i64 4
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %walker = phi ptr [ %first, %entry ], [ %further, %loop ]
  %twice = shl nsw i32 %i, 1
  %odd = or disjoint i32 %twice, 1
  %wide = sext i32 %odd to i64
  %shifted = getelementptr inbounds i32, ptr %a, i64 %wide
  %index = zext i32 %i to i64
  %pair = getelementptr inbounds { i32, i32 }, ptr %a, i64 %index
  %split = getelementptr inbounds { i32, i32 }, ptr %pair, i64 0, i32 1
  %further = getelementptr inbounds i8, ptr %walker, i64 8
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: 'flat'
; CHECK: loop %inner: back edges {0,+,1}<%outer>, at most 99
; CHECK: %cell = {{[{][{]}}%a,+,(8 * sext(%n))}<%outer>,+,8}<%inner>
; CHECK: loop %outer: back edges 99, at most 99
define void @flat(ptr %a, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %row = mul nsw i32 %i, %n
  %index = add nsw i32 %row, %j
  %cell = getelementptr inbounds double, ptr %a, i32 %index
  %j.next = add nsw i32 %j, 1
  %more = icmp slt i32 %j, %i
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %end = icmp eq i32 %i.next, 100
  br i1 %end, label %done, label %outer
done:
  ret void
}

; CHECK-LABEL: 'unguarded'
; CHECK: back edges sext(smax(0, sext(%n)))
define void @unguarded(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; With 255 for %n, it never ends.
; CHECK-LABEL: 'may_wrap'
; CHECK: back edges unknown, at most unknown
; CHECK: %i = {0,+,1}<%loop>{{$}}
define void @may_wrap(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ule i8 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: 'pointers'
; CHECK: back edges sext(((-1 * address(%begin) + address(%end) + -4) / 4))
define void @pointers(ptr %begin, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %begin, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i32, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; It may step over %end and leave by the other exit.
; CHECK-LABEL: 'may_miss'
; CHECK: back edges unknown, at most unknown
define void @may_miss(ptr %begin, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %begin, %entry ], [ %next, %latch ]
  %found = load i1, ptr %p
  br i1 %found, label %done, label %latch
latch:
  %next = getelementptr inbounds i32, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: 'two_exits'
; CHECK: back edges sext(umin(%length, 9)), at most 9
; CHECK-NEXT: exit from %loop after zext(%length)
; CHECK-NEXT: exit from %latch after 9
; CHECK: %trailing = {0,+,1}<%loop> nuw nsw
define void @two_exits(i64 %length) {
entry:
  br label %loop
loop:
  %trailing = phi i64 [ 0, %entry ], [ %leading, %latch ]
  %leading = phi i64 [ 1, %entry ], [ %next, %latch ]
  %inside = icmp ult i64 %trailing, %length
  br i1 %inside, label %latch, label %done
latch:
  %next = add nuw i64 %leading, 1
  %more = icmp ult i64 %leading, 10
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: 'doubling'
; CHECK: back edges 3, at most 3
define void @doubling() {
entry:
  br label %loop
loop:
  %size = phi i32 [ 2, %entry ], [ %next, %loop ]
  %next = shl i32 %size, 1
  %more = icmp slt i32 %size, 16
  br i1 %more, label %loop, label %done
done:
  ret void
}

; It would never end if it wrapped, and the language says that it does end.
; CHECK-LABEL: 'must_end'
; CHECK: loop %loop: back edges zext(%n), at most 255
define void @must_end(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ule i8 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
