; What looks redundant, but is not.
; PASSES: default<O1>
target datalayout = "e-p1:32:32"

declare void @use(...)
declare i32 @setjmp(ptr) returns_twice
declare i32 @lanes() convergent nounwind willreturn memory(none)
declare i32 @same(i32) nounwind willreturn memory(none)

@replaceable = weak constant i32 1
@loaded_later = externally_initialized constant i32 1
@perhaps = extern_weak global i32

; CHECK-LABEL: @symbols(
; CHECK-NEXT: load i32, ptr @replaceable
; CHECK-NEXT: load i32, ptr @loaded_later
; CHECK-NEXT: icmp eq ptr @perhaps, null
; CHECK-NEXT: addrspacecast ptr null to ptr addrspace(1)
define void @symbols() {
  %a = load i32, ptr @replaceable
  %b = load i32, ptr @loaded_later
  %c = icmp eq ptr @perhaps, null
  %d = addrspacecast ptr null to ptr addrspace(1)
  call void (...) @use(i32 %a, i32 %b, i1 %c, ptr addrspace(1) %d)
  ret void
}

; CHECK-LABEL: @ordered(
; CHECK-NEXT: store i32 1, ptr %data
; CHECK-NEXT: store atomic i32 1, ptr %flag release
; CHECK-NEXT: store i32 2, ptr %data
; CHECK-COUNT-2: load atomic i32, ptr %flag acquire
; CHECK-NEXT: %x = load i32, ptr %data
; CHECK-NEXT: atomicrmw add
define i32 @ordered(ptr %data, ptr %flag) {
  store i32 1, ptr %data
  store atomic i32 1, ptr %flag release, align 4
  store i32 2, ptr %data
  load atomic i32, ptr %flag acquire, align 4
  load atomic i32, ptr %flag acquire, align 4
  %x = load i32, ptr %data
  atomicrmw add ptr %flag, i32 0 seq_cst
  ret i32 %x
}

; CHECK-LABEL: @comes_back(
; CHECK: store volatile i32 1
; CHECK-NEXT: {{= call}} i32 @setjmp
; CHECK-NEXT: %x = load volatile i32
; CHECK-NEXT: store volatile i32 2
define i32 @comes_back(ptr %buffer) {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  call i32 @setjmp(ptr %buffer)
  %x = load volatile i32, ptr %slot
  store volatile i32 2, ptr %slot
  ret i32 %x
}

; CHECK-LABEL: @raises_flags(
; CHECK-COUNT-2: call double @llvm.experimental.constrained.fdiv.f64(
define void @raises_flags() strictfp {
  call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}

; CHECK-LABEL: @fewer_lanes(
; CHECK: call i32 @lanes()
; CHECK: br i1 %c
; CHECK: call i32 @lanes()
define i32 @fewer_lanes(i1 %c) convergent {
entry:
  %all = call i32 @lanes()
  br i1 %c, label %side, label %join
side:
  %some = call i32 @lanes()
  br label %join
join:
  %y = phi i32 [ %all, %entry ], [ %some, %side ]
  ret i32 %y
}

; CHECK-LABEL: @hands_over(
; CHECK: %y = musttail call i32 @same(i32 %x)
; CHECK-NEXT: ret i32 %y
define i32 @hands_over(i32 %x) {
  %first = call i32 @same(i32 %x)
  call void (...) @use(i32 %first)
  %y = musttail call i32 @same(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: @assembly_chooses(
; CHECK: callbr void asm "", "!i"()
; CHECK: phi i32
define i32 @assembly_chooses() {
entry:
  callbr void asm "", "!i"() to label %fall [label %jump]
fall:
  br label %join
jump:
  br label %join
join:
  %y = phi i32 [ 1, %fall ], [ 2, %jump ]
  ret i32 %y
}

; CHECK-LABEL: @undef_is_not_poison(
; CHECK: select i1 %c, i32 %x, i32 undef
define i32 @undef_is_not_poison(i1 %c, i32 %x) {
entry:
  %slot = alloca i32
  br i1 %c, label %side, label %join
side:
  store i32 %x, ptr %slot
  br label %join
join:
  %y = load i32, ptr %slot
  ret i32 %y
}
