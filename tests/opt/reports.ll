; RUN: cp %S/inputs/two.ll in.ll

; RUN: lapidary opt in.ll -p sroa,dce --print-before sroa -print-after=dce --filter-print-funcs=helper --disable-output 2>&1 | FileCheck %s --check-prefix=DUMP --implicit-check-not=@sum --implicit-check-not='***'
; DUMP:      ; *** IR Dump Before sroa on helper ***
; DUMP-NEXT: define internal i32 @helper
; DUMP-NEXT: alloca
; DUMP:      ; *** IR Dump After dce on helper ***
; DUMP-NEXT: define internal i32 @helper
; DUMP-NEXT: ret i32 %x

; What is printed of a module reads back.
; RUN: lapidary opt --print-after-all in.ll -p globaldce --disable-output 2>&1 | lapidary opt | diff - <(lapidary opt in.ll)

; RUN: lapidary opt --print-changed in.ll -p sccp,dce,inliner,globaldce --disable-output 2>&1 | FileCheck %s --check-prefix=DIFF --match-full-lines --implicit-check-not='{{.*}}sccp{{.*}}'
; DIFF:      ; *** IR Changed By dce on sum ***
; DIFF-NEXT: @@ @sum
; DIFF-NEXT: define i32 @sum(i32 %a, i32 %b) {
; DIFF-NEXT: entry:
; DIFF-NEXT: - %unused = mul i32 %a, %b
; DIFF-NEXT: %sum = add i32 %a, %b
; DIFF:      ; *** IR Changed By inliner on [module] ***
; DIFF:      - %result = call i32 @helper(i32 %sum)
; DIFF:      -define internal i32 @helper(i32 %x) {

; RUN: lapidary opt in.ll -p dce --print-changed --color=always --disable-output 2>&1 | grep -F $'\e[31m-  %unused'
; RUN: lapidary opt in.ll -p sroa -print-changed=cdiff --disable-output 2>&1 | grep -F $'\e[32m+  ret i32 %x'
; RUN: lapidary opt in.ll -p sroa,dce --print-changed=whole --filter-passes=dce --disable-output 2>&1 | grep -F '***' | grep -Fx '; *** IR Dump After dce on sum ***' | count 1

; A remark has a place in the source program, or else in the input.
; RUN: lapidary opt in.ll -p inliner --remarks --disable-output 2>&1 | grep -E "^in.ll:15:[0-9]+: remark: inliner: in 'sum': inlined 'helper'"
; RUN: printf 'static int one(void) { return 1; }\nint f(void) { return one(); }\n' > f.c
; RUN: lapidary cc -c -g -O1 f.c -Xlapidary --remarks=inline 2>&1 | grep "^f.c:2:22: remark: inliner: in 'f'"
; RUN: lapidary opt in.ll -p inliner --remarks=dce --disable-output 2>&1 | count 0
; RUN: lapidary opt in.ll -p inliner --remarks --filter-print-funcs=helper --disable-output 2>&1 | count 0

; Statistics print as they are, with or without anything to count.
; RUN: lapidary opt in.ll --stats --disable-output 2>&1 | grep -x Statistics
; RUN: lapidary opt in.ll -p inliner --stats --stats-json %t --disable-output 2>&1 | grep -E '^ +1 inliner - Calls inlined$' && grep -F '"Calls inlined": 1' %t

; RUN: lapidary opt in.ll -p 'sroa,require<loops>' --time-passes --disable-output 2>&1 | FileCheck %s --check-prefix=TIMES
; TIMES-DAG: {{[0-9.]+}}% 2 sroa
; TIMES-DAG: {{[0-9.]+}}% 2 loops (analysis)
; TIMES: {{[0-9.]+}} optimize

; RUN: lapidary-test opt in.ll -p 'inliner(test-measure,require<domtree>)' --trace=%t --disable-output && FileCheck %s --check-prefix=TRACE < %t
; TRACE: {"traceEvents":[
; TRACE: {"args":{"function":"helper"},"cat":"analysis","dur":{{.*}},"name":"domtree","ph":"X"
; TRACE: {"args":{"Calls inlined":1,"function":"sum"},"cat":"pass",{{.*}}"name":"inliner"
; TRACE: {"args":{"value":4},"name":"ops","ph":"C"

; Threads change nothing but times.
; RUN: for n in {1..60}; do sed "s/@helper/@helper$n/; s/@sum/@sum$n/" in.ll; done > many.ll
; RUN: all() { lapidary opt many.ll -O1 -j$1 --print-before --print-changed --remarks --stats --trace=%t 2>&1; sed -E 's/"(dur|ts|tid)":[0-9.e-]+//g' %t; }; diff <(all 1 | md5sum) <(mkdir eight; cd eight; cp ../many.ll .; all 8 | md5sum)
