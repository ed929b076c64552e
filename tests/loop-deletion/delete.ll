; PASSES: loop<verify>(indvars,loop-deletion),simplifycfg

; CHECK-LABEL: @counted(
; CHECK-NOT: br
; CHECK: ret i32
define i32 @counted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: @may_not_end(
; CHECK: br i1 %more, label %loop
define void @may_not_end(ptr %list) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @must_end(
; CHECK-NOT: br
; CHECK: ret void
define void @must_end(ptr %list) mustprogress {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @waits(
; CHECK: load atomic
; CHECK: br i1
define void @waits(ptr %flag) mustprogress {
entry:
  br label %loop
loop:
  %ready = load atomic i8, ptr %flag monotonic, align 1
  %more = icmp eq i8 %ready, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @once(
; CHECK-NOT: br
; CHECK: ret void
define void @once(ptr %p) {
entry:
  %after = getelementptr i32, ptr %p, i64 1
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  store i32 1, ptr %at
  %next = getelementptr i32, ptr %at, i64 1
  %more = icmp ne ptr %next, %after
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define i32 @main(
define i32 @main() {
  %none = call i32 @counted(i32 -5)
  %some = call i32 @counted(i32 40)
  %both = add i32 %none, %some
  ret i32 %both
}
