// PASSES: sroa
// RUN: lapidary opt %s --passes=mem2reg | FileCheck %s --check-prefix=WHOLE

// CHECK-LABEL: @through_regions
// CHECK-NOT: memref
// CHECK: [[RESULT:%.*]] = affine.for {{.*}} iter_args([[SUM:%.*]] = %x)
// CHECK-NEXT: scf.if %c -> (i32)
// CHECK-NEXT: arith.addi [[SUM]], %x
// CHECK: } else {
// CHECK-NEXT: scf.yield [[SUM]]
// CHECK: return [[RESULT]]
// WHOLE-LABEL: @through_regions
// WHOLE-NOT: memref
func.func @through_regions(%x: i32, %c: i1) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  affine.for %i = 0 to 4 {
    scf.if %c {
      %old = memref.load %slot[] : memref<i32>
      %new = arith.addi %old, %x : i32
      memref.store %new, %slot[] : memref<i32>
    }
  }
  %r = memref.load %slot[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: @exchanged
// CHECK: [[RESULT:%.*]]:2 = affine.for {{.*}} iter_args([[A:%.*]] = %x, [[B:%.*]] = %y)
// CHECK-NEXT: affine.yield [[B]], [[A]]
// CHECK: return [[RESULT]]#1
func.func @exchanged(%x: i32, %y: i32) -> i32 {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  memref.store %y, %b[] : memref<i32>
  affine.for %i = 0 to 3 {
    %was_a = memref.load %a[] : memref<i32>
    %was_b = memref.load %b[] : memref<i32>
    memref.store %was_b, %a[] : memref<i32>
    memref.store %was_a, %b[] : memref<i32>
  }
  %r = memref.load %b[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: @elements
// CHECK-NEXT: return %y
// WHOLE-LABEL: @elements
// WHOLE-NEXT: memref.alloca
func.func @elements(%x: i32, %y: i32) -> i32 {
  %slot = memref.alloca() : memref<2x2xi32>
  affine.store %x, %slot[0, 1] : memref<2x2xi32>
  affine.store %y, %slot[1, 0] : memref<2x2xi32>
  %r = affine.load %slot[1, 0] : memref<2x2xi32>
  return %r : i32
}

// A parallel loop carries no value.
// CHECK-LABEL: @parallel
// CHECK-NEXT: memref.alloca
func.func @parallel(%x: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  affine.parallel (%i) = (0) to (1) {
    memref.store %x, %slot[] : memref<i32>
  }
  %r = memref.load %slot[] : memref<i32>
  return %r : i32
}

// The induction variable comes to stand where `affine.apply` takes none.
// CHECK-LABEL: @dimension_for_a_symbol
// CHECK: affine.min {{.*}}()[%i]
func.func @dimension_for_a_symbol(%m: memref<index>) {
  %slot = memref.alloca() : memref<index>
  affine.for %i = 0 to 4 {
    memref.store %i, %slot[] : memref<index>
    %loaded = memref.load %slot[] : memref<index>
    %square = affine.apply affine_map<()[s0] -> (s0 * s0)>()[%loaded]
    memref.store %square, %m[] : memref<index>
  }
  return
}
