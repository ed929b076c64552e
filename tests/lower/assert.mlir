// RUN: lapidary opt %s --emit=llvm -o %t.ll && clang -Wno-override-module %t.ll -o %t
// RUN: ./%t > %t.printed; test $? = 134 && FileCheck %s < %t.printed

// CHECK-NOT: holds
// CHECK: does "not" hold
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "holds"
  cf.assert %false, "does \"not\" hold"
  return
}
