// PASSES: sink-operand-defs
// Constants that `canonicalize` absorbed come back in the same places.
// RUN: lapidary opt %s --passes=canonicalize,sink-operand-defs | FileCheck %s

func.func private @use(i32, i32)

// CHECK-LABEL: @constants
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.constant 2
// CHECK-NEXT: arith.constant 1
// CHECK-NEXT: call @use
// CHECK-NEXT: [[ONE:%.*]] = arith.constant 1
// CHECK-NEXT: call @use([[ONE]], [[ONE]])
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.constant 2
// CHECK-NEXT: call @use
func.func @constants(%x: i32) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %invariant = arith.muli %x, %x : i32
  func.call @use(%one, %two) : (i32, i32) -> ()
  func.call @use(%one, %one) : (i32, i32) -> ()
  affine.for %i = 0 to 8 {
    func.call @use(%two, %invariant) : (i32, i32) -> ()
  }
  return
}
