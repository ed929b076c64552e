; PASSES: simplifycfg

declare void @use(...)
declare i32 @make()

; CHECK-LABEL: @same_or_twin(
; CHECK: join:
; CHECK-NEXT: %b = phi i32
; CHECK-NEXT: @use(i32 %x, i32 %b, i32 %b, i32 %x)
define void @same_or_twin(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  call void (...) @use()
  br label %join
join:
  %a = phi i32 [ %x, %entry ], [ %x, %side ]
  %b = phi i32 [ 1, %entry ], [ 2, %side ]
  %twin = phi i32 [ 1, %entry ], [ 2, %side ]
  %gap = phi i32 [ poison, %entry ], [ %x, %side ]
  call void (...) @use(i32 %a, i32 %b, i32 %twin, i32 %gap)
  ret void
}

; In turn: it may be poison where undef was, it is not computed on every way, it promises less.
; CHECK-LABEL: @all_needed(
; CHECK: @use(i32 %a, i32 %b, float %fast, float %plain)
define void @all_needed(i1 %c, i32 %x, float %r) {
entry:
  br i1 %c, label %side, label %join
side:
  %made = call i32 @make()
  br label %join
join:
  %a = phi i32 [ undef, %entry ], [ %x, %side ]
  %b = phi i32 [ poison, %entry ], [ %made, %side ]
  %fast = phi nnan float [ 1.0, %entry ], [ %r, %side ]
  %plain = phi float [ 1.0, %entry ], [ %r, %side ]
  call void (...) @use(i32 %a, i32 %b, float %fast, float %plain)
  ret void
}
