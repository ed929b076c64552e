// RUN: lapidary opt %s --emit=llvm -o %t && opt -S %t 2>&1 | FileCheck %s --implicit-check-not=invalid
// RUN: lapidary opt %s --emit=llvm -O2 | opt -disable-output 2> %t && test ! -s %t

// CHECK: define i32 @located({{.*}} !dbg ![[FUNCTION:[0-9]+]]
// CHECK: mul i32 {{.*}} !dbg ![[PRODUCT:[0-9]+]]
// CHECK: add i32 {{.*}} !dbg ![[SUM:[0-9]+]]
// CHECK: define i32 @unlocated(i32 %{{[^ ]*}}) {
// CHECK-DAG: ![[FUNCTION]] = distinct !DISubprogram(name: "located", {{.*}}line: 3
// CHECK-DAG: ![[PRODUCT]] = !DILocation(line: 4, column: 9, scope: ![[FUNCTION]])
// CHECK-DAG: ![[SUM]] = !DILocation(line: 70, column: 2
// CHECK-DAG: !DIFile(filename: "helper.py"
func.func @located(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32 loc("kernel.py":4:9)
  %sum = arith.addi %square, %x : i32 loc(callsite("sum"("helper.py":70:2) at "kernel.py":5:1))
  return %sum : i32
} loc("kernel.py":3:1)

func.func @unlocated(%x: i32) -> i32 {
  %y = call @located(%x) : (i32) -> i32
  return %y : i32
}
