; RUN: cp %S/inputs/two.ll in.ll

; An analysis is computed once for each function, and again only after an edit to what it read.
; RUN: runs() { lapidary-test opt in.ll --time-passes --disable-output -p "$1" 2>&1 | awk "/ $2 .analysis/ { print \$3 }"; }; echo $(runs 'require<domtree>,no-op-module,require<domtree>' domtree) $(runs 'require<domtree>,test-grow,require<domtree>' domtree) $(runs 'require<domtree>,invalidate<domtree>,require<domtree>' domtree) $(runs 'require<size>,function(invalidate<domtree>,require<size>,invalidate<all>,require<size>)' size) $(runs 'require<size>,test-grow,require<size>' size) $(runs 'require<dependent>,test-grow,require<dependent>' dependent) $(runs 'require<size>,test-grow,test-update,require<size>' size) $(runs 'require<total>,test-sort,require<total>,test-grow,require<total>,invalidate<total>,total' total) | grep -x '2 2 4 4 3 3 2 3'

; No pass says what it changed, so none can keep a result alive by mistake, the inliner included.
; RUN: lapidary-test opt in.ll -p 'print<total>,print<callgraph>,inliner(sroa,dce),print<total>,print<callgraph>' --verify-analyses --disable-output 2>&1 | FileCheck %s
; CHECK: total: 9 ops
; CHECK: @helper calls none
; CHECK: @sum calls @helper
; CHECK-NOT: total: 9 ops
; CHECK: @sum calls none

; RUN: lapidary opt in.ll -O2 --insert='start:require<all>' --verify-analyses --stats --disable-output 2>&1 | grep -E '[1-9][0-9]* verify-analyses +- Cached analyses recomputed'

; RUN: try() { lapidary-test opt in.ll --verify-analyses --reproducer=%t -p "$1" 2>&1; echo "status $?"; }; { try 'function(require<liar>,test-grow)'; try 'require<liar>,simplifycfg,test-grow'; try 'require<unchecked>,test-grow'; try test-misupdate; try circular; } | FileCheck %s --check-prefix=STALE
; STALE: error: pass 'test-grow' on function 'sum' failed: after it, the cached analysis 'liar' is stale
; STALE: --verify-analyses
; STALE: status 70
; STALE: error: pass 'test-grow' on function 'sum' failed: after it, the cached analysis 'liar' is stale
; STALE: the analysis 'unchecked' outlives edits but is unchecked
; STALE-NEXT: help: give it `const SAME
; STALE: error: pass 'test-misupdate' on function 'helper' failed: after it, the cached analysis 'size' is stale
; STALE: the analysis 'circular' depends on itself
; STALE: status 70
