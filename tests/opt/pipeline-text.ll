; Passes nest as they need, in written order, and the printed pipeline reads back.
; RUN: lapidary opt --print-pipeline --passes='sroa,dce,globaldce,sccp' | grep -Fx 'function(sroa,dce),globaldce,function(sccp)'
; RUN: lapidary opt --print-pipeline -pass-pipeline='builtin.module(func.func(cse), inliner{threshold=7})' | grep -E '^function\(early-cse\),inliner<(.*;)?threshold=7[;>].*\(\)$'
; RUN: lapidary opt --print-pipeline -p 'any(cse, globaldce, any(dce))' | grep -Fx 'function(early-cse),globaldce,function(dce)'
; RUN: lapidary opt --print-pipeline -p 'module(cgscc(function(dce)))' | grep -Fx 'function(dce)'
; RUN: lapidary opt --print-pipeline -p 'function(require<domtree>,invalidate<all>),domtree' | grep -Fx 'function(require<domtree>,invalidate<all>),require<domtree>'
; RUN: for level in 0 1 2 3 s z; do lapidary opt --print-pipeline -O$level > %t && lapidary opt --print-pipeline --passes="$(cat %t)" | diff - %t || exit; done

; A nested pipeline does not overtake the pass before it, and none is lost beside another anchor.
; RUN: lapidary opt --print-pipeline -p 'globaldce,func.func(dce),no-op-module' | grep -Fx 'globaldce,function(dce),no-op-module'
; RUN: lapidary opt --print-pipeline -p 'func.func(dce),any(sccp),func.func(sroa)' | grep -Fx 'function(dce),function(sccp),function(sroa)'
; RUN: lapidary opt %S/inputs/two.ll -p 'no-op-module,func.func(dce),any(sccp),verify' --print-after --disable-output 2>&1 | grep -F '***' | FileCheck %s --check-prefix=ORDER
; ORDER:      After no-op-module on [module]
; ORDER-NEXT: After dce on helper
; ORDER-NEXT: After dce on sum
; ORDER-NEXT: After sccp on helper
; ORDER-NEXT: After sccp on sum
; ORDER-NEXT: After verify on [module]

; Aliases and the prefix are understood wherever a pass is named.
; RUN: lapidary opt --print-pipeline -p 'pylir-sroa,pylir-cse,pylir-fixpoint{optimization-pipeline=any(dce) max-iteration-count=3}' | grep -Fx 'function(sroa,early-cse),fixpoint<max-iteration-count=3;quiet=false>(function(dce))'
; RUN: lapidary opt --print-pipeline -p 'sroa,early-cse' --disable-pass=pylir-cse | grep -Fx 'function(sroa)'

; Strings and lists read back, whatever they hold.
; RUN: lapidary-test opt -X test:dce --print-pipeline -p "test-delegate{label='a \"b\"; c)' sizes=1,2}" > %t
; RUN: grep -Fx "function(test-delegate<label='a \"b\"; c)';sizes={1,2}>)" %t && lapidary-test opt -X test:dce --print-pipeline -p "$(cat %t)" | diff - %t
; RUN: lapidary-test opt -X test:dce --print-pipeline -p 'test-delegate<sizes=>' | grep -Fx 'function(test-delegate<sizes={}>)'

; A disabled pass leaves the passes nested in it.
; RUN: lapidary opt --print-pipeline -p 'inliner(sroa,dce),sccp,fixpoint<optimization-pipeline=dce>' --disable-pass=inline,sroa --disable-pass fixpoint | grep -Fx 'function(dce,sccp,dce)'
; RUN: lapidary opt --print-pipeline -O2 --disable-pass=instcombine | not grep instcombine

; Insertions come in the order given.
; RUN: lapidary opt --print-pipeline -O0 --insert=end:globaldce --insert=start:dce --insert start:sccp | grep -E '^function\(dce,sccp\),always-inline.*,globaldce$'
