; PASSES: scalarize-arguments
; RUN: diff <(lapidary opt %s --passes=scalarize-arguments -j1) <(lapidary opt %s --passes=scalarize-arguments -j3)

%Nested = type { i32, { i8, [2 x i32] } }
%Big = type { i64, i32, double, [8 x i64] }

@sink = global i32 0
@whole = global { i32, i32 } zeroinitializer

; CHECK-NOT: @unreachable
define internal void @unreachable() {
  ret void
}

; One level goes in each round, and the members that are not used are dropped.
; CHECK-LABEL: define internal i32 @nested(i32 %s.0, i32 %s.1.1.1)
; CHECK-NEXT: add i32 %s.0, %s.1.1.1
define internal i32 @nested(%Nested %s) {
  %a = extractvalue %Nested %s, 0
  %b = extractvalue %Nested %s, 1, 1, 1
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: define internal void @stores(i32 %pair.0, i32 %pair.1)
; CHECK-NEXT: insertvalue
; CHECK-NEXT: insertvalue
; CHECK-NEXT: store { i32, i32 }
define internal void @stores({ i32, i32 } noundef %pair) {
  store { i32, i32 } %pair, ptr @whole
  ret void
}

; CHECK-LABEL: define internal i32 @by_value(i64 %big.0, i32 %big.1)
; CHECK-NOT: load
define internal i32 @by_value(ptr byval(%Big) align 16 %big) {
  %second = getelementptr %Big, ptr %big, i64 0, i32 1
  %b = load i32, ptr %second
  %a = load i64, ptr %big
  %short = trunc i64 %a to i32
  %sum = add i32 %short, %b
  ret i32 %sum
}

; Once its callee is split, it only loads.
; CHECK-LABEL: define internal i32 @by_reference(i64 %big.0, i32 %big.1)
; CHECK-NEXT: call i32 @by_value(i64 %big.0, i32 %big.1)
define internal i32 @by_reference(ptr noalias align 16 dereferenceable(88) %big) {
  %sum = call i32 @by_value(ptr byval(%Big) align 16 %big)
  ret i32 %sum
}

; CHECK-LABEL: define internal void @recursive(i32 signext %n)
; CHECK: call void @recursive(i32 signext %less){{$}}
define internal noundef i32 @recursive(i32 %passed_on, i32 signext returned %n) {
  store i32 %n, ptr @sink
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, 1
  %inner = call noundef i32 @recursive(i32 %passed_on, i32 signext returned %less), !range !{i32 0, i32 9}
  ret i32 %n
end:
  ret i32 %n
}

; CHECK-LABEL: define internal fastcc void @invoked()
define internal fastcc float @invoked(float %x) {
  ret float %x
}

define i32 @personality(...) {
  ret i32 0
}

; CHECK-LABEL: define i32 @main()
; CHECK: call i32 @nested(i32 1, i32 4)
; CHECK: [[A:%.*]] = load i64, ptr %big, align 16
; CHECK: [[B:%.*]] = load i32, ptr {{.*}}, align 8
; CHECK-NEXT: call i32 @by_reference(i64 [[A]], i32 [[B]])
; CHECK: invoke fastcc void @invoked()
define i32 @main() personality ptr @personality {
  %big = alloca %Big, align 16
  store { i64, i32 } { i64 10, i32 20 }, ptr %big
  %a = call i32 @nested(%Nested { i32 1, { i8, [2 x i32] } { i8 2, [2 x i32] [i32 3, i32 4] } })
  %b = call i32 @by_reference(ptr %big)
  call void @stores({ i32, i32 } noundef { i32 5, i32 6 })
  call i32 @recursive(i32 1, i32 signext 2)
  call fast fastcc float @invoked(float 2.0), !fpmath !{float 2.5}
  invoke fastcc float @invoked(float 1.0) to label %next unwind label %pad
next:
  %c = load i32, ptr getelementptr (i8, ptr @whole, i64 4)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
