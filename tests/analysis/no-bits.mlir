// RUN: lapidary opt %s --passes='print<scalar-evolution>' -o /dev/null 2>&1 | FileCheck %s

// An integer without bits is not described.
// CHECK: back edges unknown, at most unknown
// CHECK-NOT: %
func.func @f(%start: i0, %step: i0) {
  cf.br ^loop(%start : i0)
^loop(%i: i0):
  %next = arith.addi %i, %step : i0
  %more = arith.cmpi slt, %next, %step : i0
  cf.cond_br %more, ^loop(%next : i0), ^end
^end:
  return
}
