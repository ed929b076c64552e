// PASSES: cse

func.func private @use(i32)

// CHECK-LABEL: @scopes
// CHECK: [[FIRST:%.*]] = arith.muli
// CHECK-NEXT: call @use([[FIRST]])
// CHECK: %outer = arith.muli
// CHECK: scf.if
// CHECK-NEXT: call @use(%outer)
func.func @scopes(%c: i1, %x: i32) {
  scf.if %c {
    %inner = arith.muli %x, %x : i32
    func.call @use(%inner) : (i32) -> ()
  }
  %outer = arith.muli %x, %x : i32
  func.call @use(%outer) : (i32) -> ()
  scf.if %c {
    %inner = arith.muli %x, %x : i32
    func.call @use(%inner) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @loop_that_reads
// CHECK: memref.load
// CHECK-NOT: memref.load
func.func @loop_that_reads(%m: memref<?xi32>, %k: index) -> i32 {
  %first = memref.load %m[%k] : memref<?xi32>
  %r = affine.for %i = 0 to 4 iter_args(%sum = %first) -> i32 {
    %again = memref.load %m[%k] : memref<?xi32>
    %next = arith.addi %sum, %again : i32
    affine.yield %next : i32
  }
  return %r : i32
}

// The two memrefs may be one, and the second iteration sees what the first stored.
// CHECK-LABEL: @loop_that_writes
// CHECK-COUNT-3: memref.load
func.func @loop_that_writes(%m: memref<i32>, %other: memref<i32>) -> i32 {
  %first = memref.load %m[] : memref<i32>
  affine.for %i = 0 to 4 {
    %again = memref.load %m[] : memref<i32>
    %next = arith.addi %first, %again : i32
    memref.store %next, %other[] : memref<i32>
  }
  %last = memref.load %m[] : memref<i32>
  return %last : i32
}

// The third loop differs in what it yields.
// CHECK-LABEL: @whole_loops
// CHECK-COUNT-2: affine.for
// CHECK-NOT: affine.for
// CHECK: return %a, %a, %c
func.func @whole_loops(%x: i32) -> (i32, i32, i32) {
  %a = affine.for %i = 0 to 4 iter_args(%v = %x) -> i32 {
    %next = arith.muli %v, %x : i32
    affine.yield %next : i32
  }
  %b = affine.for %i = 0 to 4 iter_args(%v = %x) -> i32 {
    %next = arith.muli %v, %x : i32
    affine.yield %next : i32
  }
  %c = affine.for %i = 0 to 4 iter_args(%v = %x) -> i32 {
    %next = arith.muli %v, %v : i32
    affine.yield %next : i32
  }
  return %a, %b, %c : i32, i32, i32
}
