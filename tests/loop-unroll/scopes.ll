; PASSES: loop<verify>(loop-rotate),loop<verify>(loop-unroll),simplifycfg,early-cse,gvn

declare void @llvm.experimental.noalias.scope.decl(metadata)

; Rotation leaves the declaration after the accesses. %p and %q differ within each iteration, but
; the %q of one is the %p of the next.
; CHECK-LABEL: @declared_last(
define i32 @declared_last(ptr %a, ptr %b) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %p = phi ptr [ %a, %entry ], [ %q, %body ]
  %q = phi ptr [ %b, %entry ], [ %p, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %go = icmp ult i32 %i, 3
  br i1 %go, label %body, label %done
body:
  %next = add i32 %i, 1
  %slot = getelementptr i32, ptr @index, i32 %i
  %at = load i32, ptr %slot
  %to = getelementptr i32, ptr %p, i32 %at
  store i32 %next, ptr %to, !alias.scope !0
  %read = load i32, ptr %q, !noalias !0
  %more = add i32 %sum, %read
  br label %head
done:
  ret i32 %sum
}

; The store after the loop belongs to a later run of the declaration than the load before it.
; CHECK-LABEL: @used_after(
; CHECK: store i32 7, ptr %p, align 4{{$}}
define i32 @used_after(ptr %p, ptr %q, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %last = phi i32 [ 0, %entry ], [ %read, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %read = load volatile i32, ptr %q, !noalias !3
  %next = add i32 %i, 1
  br label %head
done:
  store i32 7, ptr %p, !alias.scope !3
  ret i32 %last
}

@index = global [3 x i32] zeroinitializer

define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  store i32 10, ptr %a
  store i32 20, ptr %b
  %sum = call i32 @declared_last(ptr %a, ptr %b)
  ret i32 %sum
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
