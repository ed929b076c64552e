; A function that names no processor gets that of --target-cpu, for the passes and in the result.
; RUN: lapidary opt %s -O2 --target-cpu=x86-64-v3 | opt -S | FileCheck %s
; RUN: lapidary opt %s -O2 -mcpu=neoverse-n1 | FileCheck %s --check-prefix=ARM
; RUN: lapidary opt %s -O2 --target-cpu native | opt -S | FileCheck %s --check-prefix=NATIVE
; RUN: lapidary opt %s -O2 | FileCheck %s --check-prefix=NONE
; RUN: lapidary opt %s --target-cpu=z80 2> %t; test $? = 2 && grep "expected 'native', or a processor" %t

; CHECK: @unnamed({{.*}} #[[GIVEN:[0-9]+]]
; CHECK: store <{{8|16|32}} x float>
; CHECK: @named({{.*}} #[[OWN:[0-9]+]]
; CHECK-DAG: attributes #[[GIVEN]] = {{.*}}"target-cpu"="x86-64-v3" }
; CHECK-DAG: attributes #[[OWN]] = {{.*}}"target-cpu"="nehalem" }
; ARM: x float>
; ARM: "target-cpu"="neoverse-n1" "target-features"="+neon"
; NATIVE: x float>
; NATIVE: "target-features"="+
; NONE-NOT: x float>

define void @unnamed(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr %a, i64 %i
  %old = load float, ptr %at
  %new = fmul float %old, 3.0
  store float %new, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 4096
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @named() "target-cpu"="nehalem" {
  ret void
}
