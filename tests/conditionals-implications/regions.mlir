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
