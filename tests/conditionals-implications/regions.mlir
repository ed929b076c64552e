// PASSES: conditionals-implications,canonicalize

func.func private @use(i1)

// CHECK-LABEL: @nested
// CHECK: scf.if
// CHECK-NOT: scf.if
// CHECK: call @use(%true)
// CHECK: else
// CHECK: call @use(%false)
func.func @nested(%i: index, %n: index) {
  %less = arith.cmpi slt, %i, %n : index
  scf.if %less {
    %at_most = arith.cmpi sle, %i, %n : index
    scf.if %at_most {
      func.call @use(%less) : (i1) -> ()
    }
  } else {
    func.call @use(%less) : (i1) -> ()
  }
  return
}

// A constant step of zero is invalid, even where the loop cannot run.
// CHECK-LABEL: @step
// CHECK: scf.parallel {{.*}} step (%step)
func.func @step(%n: index, %step: index, %flag: i1) {
  %zero = arith.constant 0 : index
  %is_zero = arith.cmpi eq, %step, %zero : index
  scf.if %is_zero {
    scf.parallel (%i) = (%zero) to (%n) step (%step) {
      func.call @use(%flag) : (i1) -> ()
    }
  }
  return
}
