// PASSES: sccp

// The value stays 1 only because the branch that would change it never runs.
// CHECK-LABEL: @optimistic
// CHECK: [[ONE:%.*]] = arith.constant 1 : i32
// CHECK: return [[ONE]]
func.func @optimistic(%x: i32, %n: index) -> i32 {
  %one = arith.constant 1 : i32
  %r = affine.for %i = 0 to %n iter_args(%v = %one) -> i32 {
    %same = arith.cmpi eq, %v, %one : i32
    %next = scf.if %same -> i32 {
      scf.yield %v : i32
    } else {
      scf.yield %x : i32
    }
    affine.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @may_not_run
// CHECK: [[RESULT:%.*]] = affine.for
// CHECK: return [[RESULT]]
func.func @may_not_run(%n: index) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %r = affine.for %i = 0 to %n iter_args(%v = %one) -> i32 {
    affine.yield %two : i32
  }
  return %r : i32
}

// The result is a sum of what is yielded.
// CHECK-LABEL: @reduction
// CHECK: [[SUM:%.*]] = affine.parallel
// CHECK: return [[SUM]]
func.func @reduction() -> i32 {
  %one = arith.constant 1 : i32
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
    affine.yield %one : i32
  }
  return %r : i32
}
