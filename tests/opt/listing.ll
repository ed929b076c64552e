; RUN: lapidary passes pylir-fixpoint | FileCheck %s
; CHECK: fixpoint
; CHECK: Option max-iteration-count (unsigned integer, default 10)
; CHECK: Option optimization-pipeline (pipeline, default empty)
; CHECK: Statistic: Max iterations reached

; RUN: lapidary passes --json fixpoint | FileCheck %s --check-prefix=JSON
; JSON: [
; JSON: "name": "fixpoint",
; JSON: "options": [
; JSON: "default": 10,
; JSON: "name": "max-iteration-count",
; JSON: "statistics": [
; JSON-NEXT: "Max iterations reached",

; RUN: lapidary-test passes test-search test-show | xargs | grep -E 'Requires: sorted .* Only for the ops: scf.for, scf.if'
; RUN: lapidary passes | grep -Fx '    domtree (function)'
; RUN: lapidary passes loops | grep -Fx '    loops (function)'
; RUN: not lapidary passes sora 2>&1 | grep -F "did you mean 'sroa'?"
