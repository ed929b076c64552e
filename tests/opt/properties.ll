; RUN: lapidary-test opt %s -p 'test-taste,test-sort,globaldce,inliner(test-search),test-shuffle,test-sort,test-search'
; RUN: lapidary-test opt %s -p 'fixpoint(test-sort,test-search,test-shuffle)'
; RUN: lapidary-test opt %s -p 'test-sort,fixpoint<max-iteration-count=1>(test-search,test-shuffle)'
; RUN: lapidary-test opt %s -p 'assume<sorted>,test-search'

; An impossible pipeline is refused before the input is even opened.
; RUN: try() { lapidary-test opt missing.ll "$@" 2>&1; echo "status $?"; }; { try -p 'test-sort,inliner(test-shuffle),test-search'; try -p test-search; try -p 'test-sort,fixpoint(test-search,test-shuffle)'; try -p test-shuffle,test-taste; try -p test-sort,test-search --disable-pass=test-sort; try -O2 --insert=start:test-shuffle --insert=end:test-taste; try -p 'assume<sortd>'; } | FileCheck %s
; CHECK: --passes:1:33: error: 'test-search' requires the property 'sorted', which 'test-shuffle' destroys before it; 'test-sort' establishes it
; CHECK: status 2
; CHECK: --passes:1:1: error: 'test-search' requires the property 'sorted', which no pass before it establishes; 'test-sort' establishes it
; CHECK: --passes:1:20: error: 'test-search' requires the property 'sorted', which 'test-shuffle' destroys before its next round
; CHECK: error: 'test-taste' requires the property 'fresh', which 'test-shuffle' destroys before it{{$}}
; CHECK: 'test-sort', which establishes it, is disabled
; CHECK: extension<end>:1:1: error: 'test-taste' requires the property 'fresh', which 'test-shuffle' destroys
; CHECK: unknown property 'sortd'; did you mean 'sorted'?
