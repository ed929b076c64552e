; PASSES: simplifycfg

declare i32 @across_threads(i32) convergent speculatable nounwind willreturn memory(none)

; CHECK-LABEL: @becomes_select(
; CHECK-NEXT: entry:
; CHECK-NEXT: %y = add nsw i32 %x, 1
; CHECK-NEXT: [[Z:%.*]] = select i1 %c, i32 %x, i32 %y
; CHECK-NEXT: ret i32 [[Z]]
define i32 @becomes_select(i1 %c, i32 %x) {
entry:
  br i1 %c, label %join, label %side
side:
  %y = add nsw i32 %x, 1
  br label %join
join:
  %z = phi i32 [ %x, %entry ], [ %y, %side ]
  ret i32 %z
}

; CHECK-LABEL: @may_not_run_unasked(
; CHECK-NOT: select
; CHECK: ret i32
define i32 @may_not_run_unasked(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %load, label %first
load:
  %loaded = load i32, ptr %p
  br label %first
first:
  %a = phi i32 [ %x, %entry ], [ %loaded, %load ]
  br i1 %c, label %divide, label %second
divide:
  %quotient = sdiv i32 %a, -1
  br label %second
second:
  %b = phi i32 [ %x, %first ], [ %quotient, %divide ]
  br i1 %c, label %converge, label %third
converge:
  %shared = call i32 @across_threads(i32 %b)
  br label %third
third:
  %d = phi i32 [ %x, %second ], [ %shared, %converge ]
  br i1 %c, label %promise, label %fourth
promise:
  %count = call noundef i32 @llvm.ctpop.i32(i32 %d)
  br label %fourth
fourth:
  %e = phi i32 [ %x, %third ], [ %count, %promise ]
  ret i32 %e
}
