// PASSES: control-flow-sink

func.func private @use(i32)

// CHECK-LABEL: @chain_follows
// CHECK-NEXT: arith.subi
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.addi
// CHECK: } else {
// CHECK-NEXT: arith.divsi
func.func @chain_follows(%c: i1, %d: i1, %a: i32) {
  %product = arith.muli %a, %a : i32
  %sum = arith.addi %product, %a : i32
  %quotient = arith.divsi %a, %a : i32
  %both = arith.subi %a, %a : i32
  scf.if %c {
    scf.if %d {
      func.call @use(%sum) : (i32) -> ()
    }
    func.call @use(%product) : (i32) -> ()
    func.call @use(%both) : (i32) -> ()
  } else {
    func.call @use(%quotient) : (i32) -> ()
    func.call @use(%both) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @stops_before_a_loop
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.for
func.func @stops_before_a_loop(%c: i1, %a: i32, %n: index) {
  %x = arith.muli %a, %a : i32
  scf.if %c {
    scf.for %i = %n to %n step %n {
    }
    affine.for %i = 0 to 4 {
      scf.if %c {
        func.call @use(%x) : (i32) -> ()
      }
    }
  }
  return
}

// CHECK-LABEL: @effects_and_unknown_regions_hold
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.if
func.func @effects_and_unknown_regions_hold(%c: i1, %m: memref<i32>, %a: i32) {
  %loaded = memref.load %m[] : memref<i32>
  %x = arith.muli %a, %a : i32
  scf.if %c {
    func.call @use(%loaded) : (i32) -> ()
  }
  "other.region"() ({
    "other.end"(%x) : (i32) -> ()
  }) : () -> ()
  return
}

// Inside a region the cast would be no symbol.
// CHECK-LABEL: @symbols_stay_symbols
// CHECK-NEXT: arith.index_cast
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.if
func.func @symbols_stay_symbols(%c: i1, %a: i32) {
  %n = arith.index_cast %a : i32 to index
  %twice = arith.addi %n, %n : index
  scf.if %c {
    affine.for %i = 0 to %twice {
      func.call @use(%a) : (i32) -> ()
    }
  }
  return
}

// A last op with nothing to sink does not hide the change from `fixpoint`.
// RUN: lapidary opt %s --passes='function(fixpoint<max-iteration-count=1>(control-flow-sink))' --stats -o %t 2>&1 | grep '2 .*Max iterations reached'
