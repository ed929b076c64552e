; RUN: lapidary opt %s --check-each --passes=indvars | FileCheck %s

; CHECK-LABEL: @next_neighbour
; CHECK: [[WRAPS:%.*]] = icmp eq i32 %next, %n
; CHECK: select i1 [[WRAPS]], i32 0, i32 %next
; CHECK: urem i32 %further, %n
define i32 @next_neighbour(i32 %n) {
entry:
  %runs = icmp ult i32 0, %n
  br i1 %runs, label %loop, label %end

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  %next = add nuw i32 %i, 1
  %further = add nuw i32 %i, 2
  %one = urem i32 %next, %n
  %two = urem i32 %further, %n
  %product = mul i32 %hash, %two
  %mixed = add i32 %product, %one
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end

end:
  %result = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  ret i32 %result
}

; If %x is undef, the test and the choice could see two numbers, and the result be the divisor.
; CHECK-LABEL: @undefined_dividend
; CHECK: [[ONE:%.*]] = freeze i32 %low
; CHECK: [[WRAPS:%.*]] = icmp eq i32 [[ONE]], %i
; CHECK: select i1 [[WRAPS]], i32 0, i32 [[ONE]]
define i32 @undefined_dividend(i32 %x) {
entry:
  %low = and i32 %x, 7
  br label %loop

loop:
  %i = phi i32 [ 7, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %rest = urem i32 %low, %i
  %total = add i32 %sum, %rest
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 20
  br i1 %more, label %loop, label %end

end:
  ret i32 %total
}
