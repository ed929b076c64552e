// PASSES: inliner

func.func private @magnitude(%x: i32, %m: memref<i32>) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^turn, ^keep
^turn:
  %turned = arith.subi %zero, %x : i32
  memref.store %x, %m[] : memref<i32>
  return %turned : i32
^keep:
  return %x : i32
}

// A loop's body has one block.
// CHECK-LABEL: @branches_in_a_loop
// CHECK: affine.for
// CHECK: scf.execute_region
// CHECK: cf.cond_br
func.func @branches_in_a_loop(%x: i32, %m: memref<i32>) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%v = %x) -> i32 {
    %next = func.call @magnitude(%v, %m) : (i32, memref<i32>) -> i32
    affine.yield %next : i32
  }
  return %r : i32
}

func.func private @fill(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<?xi32>
  }
  return
}

// The induction variable of an scf loop could not be a bound.
// CHECK-LABEL: @symbols
// CHECK-NEXT: affine.for
// CHECK: scf.for
// CHECK-NEXT: call @fill
func.func @symbols(%m: memref<?xi32>, %from: index, %n: index, %step: index, %x: i32) {
  func.call @fill(%m, %n, %x) : (memref<?xi32>, index, i32) -> ()
  scf.for %j = %from to %n step %step {
    func.call @fill(%m, %j, %x) : (memref<?xi32>, index, i32) -> ()
  }
  return
}
