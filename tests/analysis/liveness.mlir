// RUN: lapidary opt %s --passes='print<liveness>' -o %t 2>&1 | FileCheck %s
// RUN: lapidary opt %s --passes='sink-operand-defs,print<liveness>' -o %t 2>&1 | FileCheck %s --check-prefix=SUNK
// RUN: (lapidary opt %s --passes='print<livenes>' 2>&1 || true) | grep "did you mean 'liveness'"

func.func private @use(i32)

// CHECK: 'early': at most 3 values live at once
// SUNK: 'early': at most 2 values live at once
func.func @early(%x: i32) {
  %a = arith.addi %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.subi %x, %x : i32
  func.call @use(%a) : (i32) -> ()
  func.call @use(%b) : (i32) -> ()
  func.call @use(%c) : (i32) -> ()
  return
}

// %x is needed by the next iteration while %a and %b are live.
// CHECK: 'loop': at most 3 values
func.func @loop(%x: i32) {
  affine.for %i = 0 to 4 {
    %a = arith.addi %x, %x : i32
    %b = arith.muli %a, %a : i32
    %c = arith.subi %a, %b : i32
    func.call @use(%c) : (i32) -> ()
  }
  return
}

// Here it is not.
// CHECK: 'conditional': at most 2 values
func.func @conditional(%x: i32, %go: i1) {
  scf.if %go {
    %a = arith.addi %x, %x : i32
    %b = arith.muli %a, %a : i32
    %c = arith.subi %a, %b : i32
    func.call @use(%c) : (i32) -> ()
  }
  return
}
