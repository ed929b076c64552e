; Passes nest as they need, in written order, and the printed pipeline reads back.
; RUN: lapidary opt --print-pipeline --passes='sroa,dce,globaldce,sccp' | grep -Fx 'function(sroa,dce),globaldce,function(sccp)'
; RUN: lapidary opt --print-pipeline -pass-pipeline='builtin.module(func.func(cse), inliner{threshold=7})' | grep -x 'function(early-cse),inliner<threshold=7;.*>()'
; RUN: lapidary opt --print-pipeline -O2 > %t && lapidary opt --print-pipeline --passes="$(cat %t)" | diff - %t

; RUN: (lapidary opt %s --passes='sroa,instcombin' 2>&1; echo "status $?") | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: --passes:1:6: error: unknown pass 'instcombin'; did you mean 'instcombine'?
; UNKNOWN: status 2

; RUN: (lapidary opt %s --passes='function(globaldce)' 2>&1; echo "status $?") | FileCheck %s --check-prefix=NESTING
; NESTING: 'globaldce' runs on a module, so it cannot stand in a function pipeline
; NESTING: status 2

; RUN: (lapidary opt %s --passes='inliner<treshold=3>' 2>&1; true) | grep -F "did you mean 'threshold'?"
; RUN: (lapidary opt %s --passes='inliner<threshold=x>' 2>&1; true) | grep -F '1:19: error: expected a value of type unsigned integer'
; RUN: (lapidary opt %s --passes='function(dce' 2>&1; true) | grep -F "1:9: error: this is not closed by a ')'"
