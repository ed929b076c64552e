; After -O2, gdb shows the frames and lines of -O0, and each variable has its value there or none.
;
; RUN: for level in O0 O2; do lapidary cc -g -$level %S/inputs/watched.c -o %t.$level && gdb -q -batch -nx -x %S/inputs/watch.gdb %t.$level > %t.$level.log 2>&1 || exit 1; done
; RUN: for level in O0 O2; do sed -nE '/^#|^[a-z]+ = [-<0-9]/p' %t.$level.log > %t.$level.seen; done
; RUN: paste -d '|' %t.O0.seen %t.O2.seen | awk -F '|' '$1 != $2 && $2 !~ /optimized out/ { print; wrong = 1 } END { exit wrong }'
; RUN: FileCheck %s < %t.O2.seen
;
; CHECK: #1 leaf {{.*}}watched.c:9
; CHECK-NEXT: #2 branches
; CHECK: seen = 0
;
; Debug information changes no instruction.
;
; RUN: for flag in -g -g0; do lapidary cc $flag -O2 -c %S/inputs/watched.c -o %t.o && llvm-objdump -d %t.o > %t$flag.s || exit 1; done
; RUN: diff %t-g.s %t-g0.s
