// PASSES: scop(codegen),sroa,canonicalize
// RUN: lapidary opt %s --passes='scop(codegen),sroa' -o %t.mlir
// RUN: for f in carried narrow; do lapidary run %s --entry $f 7; done > %t.expected
// RUN: for f in carried narrow; do lapidary run %t.mlir --entry $f 7; done | diff %t.expected -

// A carried value that steps by one does not shift an induction variable that steps by two.
// CHECK-LABEL: @carried(
// CHECK: {polyhedral.fallback}
func.func @carried(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> (index) {
    %last:2 = scf.for %j = %c0 to %n step %c2 iter_args(%k = %c2, %sum = %outer) -> (index, index) {
      %product = arith.muli %j, %k : index
      %more = arith.addi %sum, %product : index
      %next = arith.addi %k, %c1 : index
      scf.yield %next, %more : index, index
    }
    scf.yield %last#1 : index
  }
  return %total : index
}

// An unsigned induction variable may pass the greatest signed number.
// CHECK-LABEL: @narrow(
// CHECK-NOT: scf.for unsigned
// CHECK: return
func.func @narrow(%n: i8) -> i64 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c200 = arith.constant -56 : i8
  %zero = arith.constant 0 : i64
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %zero) -> (i64) : i8 {
    %inner = scf.for unsigned %j = %c0 to %c200 step %c1 iter_args(%sum = %outer) -> (i64) : i8 {
      %wide = arith.extsi %j : i8 to i64
      %more = arith.addi %sum, %wide : i64
      scf.yield %more : i64
    }
    scf.yield %inner : i64
  }
  return %total : i64
}
