; Without debug information, places are in the IR's own text.
; RUN: lapidary explain %s | FileCheck %s
; RUN: lapidary explain %s --json | FileCheck %s --check-prefix=JSON
; RUN: lapidary explain %s -polly-tile-sizes=16,16 | grep '2 loops are tiled by 16 x 16'

; CHECK: without-lines.ll:[[@LINE+9]]:{{[0-9]+}}: nest of depth 2 in 'columns': optimized
; CHECK: new loops: interchanged
; JSON: "line": [[@LINE+7]],
; JSON: "outcome": "optimized",
define void @columns(ptr %a) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %at = getelementptr inbounds [500 x double], ptr %a, i64 %j, i64 %i
  %old = load double, ptr %at
  %new = fmul double %old, %old
  store double %new, ptr %at
  %j.next = add nsw i64 %j, 1
  %inner.more = icmp slt i64 %j.next, 500
  br i1 %inner.more, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %outer.more = icmp slt i64 %i.next, 500
  br i1 %outer.more, label %outer, label %done
done:
  ret void
}
