; PASSES: loop<verify>(indvars),simplifycfg
; RUN: lapidary opt %s --check-each --passes=indvars -o /dev/null

target datalayout = "e-i64:64-n8:16:32:64"

declare void @observe(i64)
declare void @panic() noreturn

; CHECK-LABEL: @widened(
; CHECK: loop:
; CHECK-NEXT: [[I:%.*]] = phi i64
; CHECK-NEXT: [[INDEX:%.*]] = add nsw i64 [[I]],
; CHECK-NEXT: getelementptr i32, ptr %p, i64 [[INDEX]]
; CHECK-NOT: sext
; CHECK: icmp ne i64
define void @widened(ptr %p, i32 %n, i32 %k) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add nsw i32 %i, %k
  %wide = sext i32 %index to i64
  %cell = getelementptr i32, ptr %p, i64 %wide
  store i32 1, ptr %cell
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @wraps(
; CHECK: phi i8
; CHECK: zext i8
define void @wraps(i8 %from, i8 %to) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %wide = zext i8 %i to i64
  call void @observe(i64 %wide)
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %to
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Counting down from the length stays inside it; one further does not.
; CHECK-LABEL: @bounds_checks(
; CHECK-NOT: %inside =
; CHECK: %beyond = icmp ult i64 %i, %length
define void @bounds_checks(i64 %length) {
entry:
  %empty = icmp eq i64 %length, 0
  br i1 %empty, label %done, label %loop
loop:
  %i = phi i64 [ %length, %entry ], [ %next, %latch ]
  %next = add i64 %i, -1
  %inside = icmp ult i64 %next, %length
  br i1 %inside, label %checked, label %fail
checked:
  call void @observe(i64 %next)
  %beyond = icmp ult i64 %i, %length
  br i1 %beyond, label %latch, label %fail
latch:
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
fail:
  call void @panic()
  unreachable
done:
  ret void
}

; CHECK-LABEL: @redundant(
; CHECK: loop:
; CHECK-NEXT: phi i64
; CHECK-NOT: phi
; CHECK: ret i64 30
define i64 @redundant() {
entry:
  br label %loop
loop:
  %trailing = phi i64 [ 0, %entry ], [ %leading, %loop ]
  %leading = phi i64 [ 1, %entry ], [ %next, %loop ]
  %twin = phi i64 [ 0, %entry ], [ %twin.next, %loop ]
  %thrice = phi i64 [ 0, %entry ], [ %thrice.next, %loop ]
  call void @observe(i64 %trailing)
  call void @observe(i64 %twin)
  %next = add nuw i64 %leading, 1
  %twin.next = add i64 %twin, 1
  %thrice.next = add i64 %thrice, 3
  %more = icmp ult i64 %leading, 10
  br i1 %more, label %loop, label %done
done:
  ret i64 %thrice.next
}

; CHECK-LABEL: @extended_on_the_way(
; CHECK: phi i64
; CHECK-NOT: zext
define void @extended_on_the_way() {
entry:
  br label %loop
loop:
  %small = phi i8 [ 0, %entry ], [ %next, %loop ]
  %medium = phi i32 [ 0, %entry ], [ %extended, %loop ]
  %wide = zext i32 %medium to i64
  call void @observe(i64 %wide)
  %next = add i8 %small, 1
  %extended = zext i8 %next to i32
  %more = icmp ult i8 %next, 19
  br i1 %more, label %loop, label %done
done:
  ret void
}
