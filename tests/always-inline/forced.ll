; PASSES: always-inline

declare void @take(ptr)

; CHECK-NOT: @grows_stack
define internal void @grows_stack(i32 %n) alwaysinline sspreq "min-legal-vector-width"="512" {
  %bytes = alloca i8, i32 %n
  call void @take(ptr %bytes)
  ret void
}

define void @small() "min-legal-vector-width"="0" { ret void }

; CHECK: define void @exported(
define void @exported() alwaysinline "min-legal-vector-width"="0" { ret void }

; CHECK: define internal void @endless(
define internal void @endless() alwaysinline "min-legal-vector-width"="0" {
  call void @endless()
  ret void
}

; CHECK: define void @caller(i32 %n) [[MERGED:#[0-9]+]]
; CHECK-NEXT: [[TOP:%.*]] = call ptr @llvm.stacksave.p0()
; CHECK-NEXT: %bytes = alloca i8, i32 %n
; CHECK-NEXT: call void @take(ptr %bytes)
; CHECK-NEXT: call void @llvm.stackrestore.p0(ptr [[TOP]])
; CHECK-NEXT: call void @small(){{$}}
; CHECK-NEXT: call void @exported() #
; CHECK-NEXT: call void @endless()
; CHECK-NEXT: ret void
define void @caller(i32 %n) noinline optnone ssp "min-legal-vector-width"="0" {
  call void @grows_stack(i32 %n)
  call void @small()
  call void @small() alwaysinline
  call void @exported()
  call void @exported() noinline
  call void @endless()
  ret void
}

; CHECK: attributes [[MERGED]] = {
; CHECK-DAG: sspreq
; CHECK-DAG: "min-legal-vector-width"="512"
