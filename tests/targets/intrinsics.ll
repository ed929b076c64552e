; The standard passes go by the memory attributes of intrinsics that they do not know.
; RUN: for passes in early-cse,dse,dce gvn,cse,dse,adce 'default<O2>'; do lapidary opt %s --verify-each --passes=$passes | opt -S | FileCheck %s || exit 1; done
; RUN: for passes in licm 'default<O3>'; do lapidary opt %s --verify-each --passes=$passes | FileCheck %s --check-prefix=LOOP || exit 1; done

declare float @llvm.toy.scale(float) nounwind willreturn speculatable memory(none)
declare float @llvm.toy.load(ptr captures(none)) nounwind willreturn memory(argmem: read)
declare void @llvm.toy.store(ptr captures(none), float) nounwind willreturn memory(argmem: write)
declare float @llvm.toy.peek() nounwind willreturn memory(inaccessiblemem: read)
declare void @llvm.toy.poke(float) nounwind willreturn memory(inaccessiblemem: write)
declare i1 @llvm.toy.next() nounwind willreturn memory(inaccessiblemem: readwrite)
declare float @llvm.toy.peek0() nounwind willreturn memory(target_mem0: read)
declare void @llvm.toy.poke0() nounwind willreturn memory(target_mem0: write)

; CHECK-LABEL: define {{.*}}@merged_or_unused(
; CHECK-NEXT: call float @llvm.toy.scale
; CHECK-NEXT: call float @llvm.toy.load
; CHECK-NOT: call
; CHECK: ret
define float @merged_or_unused(ptr %p, float %x) {
  %a = call float @llvm.toy.scale(float %x)
  %b = call float @llvm.toy.scale(float %x)
  %c = call float @llvm.toy.load(ptr %p)
  %d = call float @llvm.toy.load(ptr %p)
  %unused = call float @llvm.toy.peek()
  %ac = fdiv float %a, %c
  %bd = fsub float %b, %d
  %all = fdiv float %ac, %bd
  ret float %all
}

; CHECK-LABEL: define {{.*}}@past_the_machines_state(
; CHECK-NEXT: call void @llvm.toy.poke
; CHECK-NEXT: store float %x
; CHECK-NEXT: call i1 @llvm.toy.next
; CHECK-NEXT: ret float %x
define float @past_the_machines_state(ptr %p, float %x) {
  store float 1.0, ptr %p
  call void @llvm.toy.poke(float %x)
  store float %x, ptr %p
  %more = call i1 @llvm.toy.next()
  %y = load float, ptr %p
  ret float %y
}

; CHECK-LABEL: define {{.*}}@past_another_array(
; CHECK-NEXT: call void @llvm.toy.store
; CHECK-NEXT: store float %x
; CHECK-NEXT: call void @llvm.toy.store
; CHECK-NEXT: ret float %x
define float @past_another_array(ptr noalias %p, ptr noalias %q, float %x) {
  store float 1.0, ptr %p
  call void @llvm.toy.store(ptr %q, float 2.0)
  store float %x, ptr %p
  call void @llvm.toy.store(ptr %q, float %x)
  %y = load float, ptr %p
  ret float %y
}

; CHECK-LABEL: define {{.*}}@same_array(
; CHECK-NEXT: store float 1.0
; CHECK-NEXT: call float @llvm.toy.load
; CHECK-NEXT: store float 2.0
; CHECK-NEXT: call void @llvm.toy.store
; CHECK-NEXT: load float
; CHECK-NEXT: call float @llvm.toy.load
define float @same_array(ptr %p, ptr %q) {
  store float 1.0, ptr %p
  %a = call float @llvm.toy.load(ptr %q)
  store float 2.0, ptr %p
  call void @llvm.toy.store(ptr %q, float %a)
  %b = load float, ptr %p
  %c = call float @llvm.toy.load(ptr %q)
  %all = fdiv float %b, %c
  ret float %all
}

; CHECK-LABEL: define {{.*}}@state_changes(
; CHECK-NEXT: call float @llvm.toy.peek()
; CHECK-NEXT: call void @llvm.toy.poke(
; CHECK-NEXT: call float @llvm.toy.peek()
; CHECK-NEXT: call float @llvm.toy.peek0()
; CHECK-NEXT: call void @llvm.toy.poke0()
; CHECK-NEXT: call float @llvm.toy.peek0()
define float @state_changes(float %x) {
  %a = call float @llvm.toy.peek()
  call void @llvm.toy.poke(float %x)
  %b = call float @llvm.toy.peek()
  %c = call float @llvm.toy.peek0()
  call void @llvm.toy.poke0()
  %d = call float @llvm.toy.peek0()
  %ab = fdiv float %a, %b
  %cd = fdiv float %c, %d
  %all = fdiv float %ab, %cd
  ret float %all
}

; LOOP-LABEL: define {{.*}}@hardware_loop(
; LOOP-DAG: call float @llvm.toy.scale
; LOOP-DAG: load float
; LOOP: phi float
; LOOP-NEXT: call float @llvm.toy.peek()
; LOOP: call i1 @llvm.toy.next()
define float @hardware_loop(ptr %p, float %x) {
entry:
  br label %loop
loop:
  %before = phi float [ 0.0, %entry ], [ %after, %loop ]
  %a = call float @llvm.toy.scale(float %x)
  %b = load float, ptr %p
  %c = call float @llvm.toy.peek()
  %ac = fdiv float %c, %a
  %abc = fdiv float %ac, %b
  %after = fadd float %before, %abc
  %more = call i1 @llvm.toy.next()
  br i1 %more, label %loop, label %exit
exit:
  ret float %after
}
