; The example in C, by name and in a standard pipeline, on LLVM IR and on MLIR.
; RUN: clang -shared -fPIC -Wall -Werror -I %S/../../crates/lapidary-plugin/include %S/../../examples/c-plugin/shifts.c -o shifts.so
; RUN: lapidary opt %s --load-plugin shifts.so --passes=mul-to-shl -X shifts:max=4 --stats --remarks -o %t 2> reports
; RUN: opt -S %t | cat - reports | FileCheck %s
; RUN: lapidary opt %s --load-plugin ./shifts.so -O1 --print-pipeline | grep 'function(mul-to-shl)$'
; RUN: lapidary passes --load-plugin shifts.so mul-to-shl | grep 'Statistic: Multiplications replaced'
; RUN: mkdir installed && mv shifts.so installed
; RUN: LAPIDARY_PLUGIN_PATH=absent:installed lapidary opt %S/inputs/loop.mlir --load-plugin shifts.so --passes=mul-to-shl | mlir-opt | grep arith.shli
; RUN: echo 'int f(int x) { return x * 4; }' > f.c
; RUN: lapidary cc -O0 -S -emit-llvm f.c -o - -Xlapidary --load-plugin=installed/shifts.so -Xlapidary --ignore-optnone | grep 'shl i32'

; CHECK-LABEL: @f(
; CHECK-NEXT: [[A:%.*]] = shl nuw i32 %x, 3
; CHECK-NEXT: %b = mul i32 [[A]], 32
; CHECK-NEXT: %c = mul i32 %b, 3
define i32 @f(i32 %x) {
  %a = mul nuw i32 %x, 8
  %b = mul i32 %a, 32
  %c = mul i32 %b, 3
  ret i32 %c
}

; CHECK-LABEL: @untouched(
; CHECK-NEXT: mul i32 %x, 8
define i32 @untouched(i32 %x) noinline optnone {
  %a = mul i32 %x, 8
  ret i32 %a
}

; CHECK: remark: {{.*}}the factor is too large
; CHECK: 1 mul-to-shl - Multiplications replaced
