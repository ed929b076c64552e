; Each mistake gets one message with a caret, and exit status 2.
; RUN: try() { lapidary-test opt %s "$@" 2>&1; echo "status $?"; }; { try -p 'sroa,instcombin'; try -p 'function(sroa,require<domtre>)'; try -p 'inliner<treshold=3>'; } | FileCheck %s --check-prefix=CARET --strict-whitespace --match-full-lines
;      CARET:--passes:1:6: error: unknown pass 'instcombin'; did you mean 'instcombine'?
; CARET-NEXT:sroa,instcombin
; CARET-NEXT:     ^
; CARET-NEXT:status 2
; CARET-NEXT:--passes:1:23: error: unknown analysis 'domtre'; did you mean 'domtree'?
; CARET-NEXT:function(sroa,require<domtre>)
; CARET-NEXT:                      ^
; CARET-NEXT:status 2
; CARET-NEXT:--passes:1:9: error: 'inliner' has no option 'treshold'; did you mean 'threshold'?
; CARET-NEXT:inliner<treshold=3>
; CARET-NEXT:        ^
; CARET-NEXT:status 2

; RUN: not lapidary opt %s -p 'function(globaldce)' 2>&1 | grep -F "1:10: error: 'globaldce' runs on a module, so it cannot stand in a function pipeline"
; RUN: not lapidary opt %s -p 'func.func(builtin.module(dce))' 2>&1 | grep -F "1:11: error: 'builtin.module' runs on a module, so"
; RUN: not lapidary opt %s -p 'func.func(scf.for(dce))' 2>&1 | grep -F "1:19: error: 'dce' runs on a function, so it cannot stand in an op pipeline"
; RUN: not lapidary opt %s -p 'function(print<callgraph>)' 2>&1 | grep -F "1:10: error: 'callgraph' analyses a module, so"
; RUN: not lapidary opt %s -p 'function(default<O1>)' 2>&1 | grep -F "default<O1>:1:"
; RUN: not lapidary opt %s -p 'dce(sroa)' 2>&1 | grep -F "1:1: error: 'dce' runs no other passes"
; RUN: not lapidary opt %s -p 'funtion(dce)' 2>&1 | grep -F "did you mean 'function'?"
; RUN: not lapidary opt %s -p 'func.fun(dce)' 2>&1 | grep -F "did you mean 'func.func'?"
; RUN: not lapidary opt %s -p 'pylir-sora' 2>&1 | grep -F "did you mean 'sroa'?"
; RUN: not lapidary opt %s -p 'default<O4>' 2>&1 | grep -F "unknown pipeline 'default<O4>'; did you mean 'default<O"
; RUN: not lapidary opt %s -p 'inliner<threshold=x>' 2>&1 | grep -F '1:19: error: expected a value of type unsigned integer'
; RUN: not lapidary opt %s -p 'inliner<threshold=99999999999>' 2>&1 | grep -F 'too large'
; RUN: not lapidary opt %s -p 'inliner<threshold>' 2>&1 | grep -F "the option 'threshold' needs a value"
; RUN: not lapidary opt %s -p 'fixpoint<quiet=yes>' 2>&1 | grep -F "1:16: error: expected 'true' or 'false'"
; RUN: not lapidary opt %s -p 'fixpoint<optimization-pipeline=dce>(sroa)' 2>&1 | grep -F '1:10: error: this pipeline is given again'
; RUN: not lapidary opt %s -p 'function(dce' 2>&1 | grep -F "1:9: error: this is not closed by a ')'"
; RUN: not lapidary opt %s -p 'dce,,sroa' 2>&1 | grep -F '1:5: error: expected the name of a pass'
; RUN: not lapidary opt %s -p "$(printf 'fixpoint(%.0s' {1..500})$(printf ')%.0s' {1..500})" 2>&1 | grep -F 'pipelines nest more than 64 deep'
; RUN: not lapidary opt %s -O2 --insert='start:default<O2>,default<O2>' 2>&1 | grep -F 'pipelines nest more than 64 deep'

; RUN: not lapidary opt %s -O2 --insert=end:dce,sora 2>&1 | grep -F "extension<end>:1:5: error: unknown pass 'sora'"
; RUN: not lapidary opt %s -O2 --insert=stat:dce 2>&1 | grep -F "unknown extension point 'stat'; did you mean 'start'?"
; RUN: not lapidary opt %s -O2 --disable-pass=sora 2>&1 | grep -F "unknown pass 'sora'; did you mean 'sroa'?"
; RUN: not lapidary opt %s -O2 --disable-pass=function 2>&1 | grep -F "'function' only runs other passes"
; RUN: not lapidary opt %s -O2 --print-after=sora 2>&1 | grep -F "unknown pass 'sora'; did you mean 'sroa'?"
; RUN: not lapidary-test opt %s -X tset:a 2>&1 | grep -F "unknown plugin 'tset'; did you mean 'test'?"
; RUN: not lapidary opt %s -X test 2>&1 | grep -F 'expected a name and a colon'
; RUN: not lapidary-test opt %s -p dce,test-delegate 2>&1 | grep -F '1:5: error: give -X test:PASSES'
; RUN: not lapidary-test opt %s -p test-delegate -X test:test-delegate 2>&1 | grep -F 'pipelines nest more than 64 deep'
