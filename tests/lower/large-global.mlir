// RUN: echo "memref.global constant @table : memref<2000xi16> = dense<[$(seq -s, -1000 999)]>" | cat - %s > %t.mlir
// RUN: lapidary opt %t.mlir --emit=llvm -o %t.ll && FileCheck %s < %t.ll && lli %t.ll
// RUN: lapidary opt %t.mlir --emit=llvm -O2 | lli

// CHECK: @table = constant [4000 x i8] c"\18\FC\19\FC{{.*}}", align 2
func.func @main() -> i32 {
  %table = memref.get_global @table : memref<2000xi16>
  %element = affine.load %table[700] : memref<2000xi16>
  %expected = arith.constant -300 : i16
  %differs = arith.cmpi ne, %element, %expected : i16
  %status = arith.extui %differs : i1 to i32
  return %status : i32
}
