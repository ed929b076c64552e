; The vector code of each target is compiled for this machine and must print what the loops do.
;
; RUN: clang -O1 %S/inputs/kernels.c -o %t.plain && ./%t.plain > %t.expected
; RUN: clang -O2 -ffp-contract=off -Xclang -disable-llvm-passes -S -emit-llvm %S/inputs/kernels.c -o %t.ll
; RUN: for target in +sse2 +avx2 '+avx512vl" "prefer-vector-width"="512' +neon; do sed "s/\"target-features\"=\"[^\"]*\"/\"target-features\"=\"$target\"/" %t.ll | lapidary opt -O2 --verify-each --remarks=loop-vectorize 2>> %t.remarks | sed 's/"target-features"="[^"]*"//' > %t.out.ll && clang -O1 -Xclang -disable-llvm-passes %t.out.ll -o %t.exe && ./%t.exe | diff %t.expected - || exit 1; done
; RUN: FileCheck %s < %t.remarks
; RUN: sed 's/"target-features"="[^"]*"/"target-features"="+avx2"/' %t.ll | lapidary opt -O2 --pass-option=loop-vectorize:epilogue --verify-each --stats 2> %t.stats | sed 's/"target-features"="[^"]*"//' > %t.out.ll
; RUN: clang -O1 -Xclang -disable-llvm-passes %t.out.ll -o %t.exe && ./%t.exe | diff %t.expected -
; RUN: grep 'Remainders vectorized' %t.stats

; CHECK: in 'scale': vectorized, 8 iterations
; CHECK: in 'conditional': not vectorized: it has a conditional access that the target cannot mask
; CHECK: in 'one_behind': not vectorized
; CHECK: in 'ordered_sum': not vectorized: it carries a value

; CHECK: in 'scale': vectorized, 32 iterations
; CHECK: in 'downward': vectorized
; CHECK: in 'mirrored': vectorized
; CHECK: in 'four_behind': vectorized, 4 iterations
; CHECK: in 'reductions': vectorized
; CHECK: in 'last_value': vectorized
; CHECK: in 'bytes': vectorized
; CHECK: in 'records': vectorized
; CHECK: in 'previous': vectorized
; CHECK: in 'either_side': vectorized
