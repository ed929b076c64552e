; A target's pipeline is empty, standard with insertions, or its own. The check of legality ends each.
; RUN: pipeline() { lapidary-test opt --print-pipeline "$@"; }; (pipeline --target bare -O2; pipeline --target own; pipeline --target own -O1; pipeline --target usual -O1) | FileCheck %s --check-prefix=TEXT
; TEXT: {{^}}check-legal{{$}}
; TEXT-NEXT: {{^}}function(test-lower,early-cse,dce),check-legal{{$}}
; TEXT-NEXT: {{^}}function(lower-expect,sroa,{{.*}},test-lower,early-cse,dce),check-legal{{$}}
; TEXT-NEXT: {{^}}always-inline,inliner{{.*}},function(test-lower),check-legal{{$}}

; Its insertions are not those of any other target.
; RUN: ! lapidary-test opt --print-pipeline -O2 | grep -e test-lower -e check-legal

; Passes that the user names take its place, or stand around it.
; RUN: pipeline() { lapidary-test opt --print-pipeline --target own "$@"; }; (pipeline --passes=dce; pipeline --passes=dce --allow-illegal-ops; pipeline --passes='target<O0>,globaldce') | FileCheck %s --check-prefix=NAMED
; NAMED: {{^}}function(dce),check-legal{{$}}
; NAMED-NEXT: {{^}}function(dce){{$}}
; NAMED-NEXT: {{^}}function(test-lower,early-cse,dce),check-legal,globaldce{{$}}

; Standard passes run on what the lowering has made.
; RUN: lapidary-test opt %s --target own | FileCheck %s
; CHECK: [[NEGATED:%.*]] = fsub float 0.0{{.*}}, %x
; CHECK-NEXT: fadd float [[NEGATED]], [[NEGATED]]

; MLIR is lowered first.
; RUN: echo 'func.func @f(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }' | lapidary-test opt --target own --emit=llvm | grep 'fsub float'

; RUN: lapidary-test passes | grep -A3 ^Targets: | xargs | grep -x 'Targets: bare usual own'
; RUN: (lapidary-test opt %s --target toy; lapidary opt %s --target toy; echo "status $?") 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: unknown target 'toy'
; UNKNOWN-NEXT: help: this program has 'bare', 'usual', 'own'
; UNKNOWN: help: a plugin adds one
; UNKNOWN-NEXT: status 2

define float @twice(float %x) {
  %negated = fneg float %x
  %again = fsub float 0.0, %x
  %total = fadd float %negated, %again
  ret float %total
}
