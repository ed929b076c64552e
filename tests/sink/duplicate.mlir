// PASSES: control-flow-sink<duplicate>

func.func private @use(i32)

// CHECK-LABEL: @cheap
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// CHECK: } else {
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
func.func @cheap(%c: i1, %a: i32) {
  %x = arith.muli %a, %a : i32
  %y = arith.addi %x, %a : i32
  scf.if %c {
    func.call @use(%y) : (i32) -> ()
  } else {
    func.call @use(%y) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @costly
// CHECK-NEXT: arith.divsi
// CHECK-NOT: arith.divsi
func.func @costly(%c: i1, %a: i32) {
  %x = arith.divsi %a, %a : i32
  scf.if %c {
    func.call @use(%x) : (i32) -> ()
  } else {
    func.call @use(%x) : (i32) -> ()
  }
  return
}

// Both copies could run.
// CHECK-LABEL: @no_alternatives
// CHECK-NEXT: arith.addi
// CHECK-NOT: arith.addi
func.func @no_alternatives(%c: i1, %d: i1, %a: i32) {
  %x = arith.addi %a, %a : i32
  scf.if %c {
    func.call @use(%x) : (i32) -> ()
  }
  scf.if %d {
    func.call @use(%x) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @blocks
// CHECK-NEXT: cf.cond_br
// CHECK-COUNT-2: arith.addi
func.func @blocks(%c: i1, %a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  return %x : i32
^right:
  func.call @use(%x) : (i32) -> ()
  return %a : i32
}
