// PASSES: canonicalize{max-iterations=10 max-num-rewrites=-1 region-simplify=normal test-convergence=true top-down=true}
// RUN: lapidary opt %s --passes='canonicalize{region-simplify=disabled}' | grep cf.cond_br
// RUN: (lapidary opt %s --passes='canonicalize{max-iterations=1 test-convergence}' 2>&1 || true) | grep "'branches'.*not settled"

// CHECK-LABEL: @identities
// CHECK-NEXT: [[SEVEN:%.*]] = arith.constant 7
// CHECK-NEXT: [[SUM:%.*]] = arith.addi %x, [[SEVEN]]
// CHECK-NEXT: return [[SUM]]
func.func @identities(%x: i32, %y: i32) -> i32 {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %nothing = arith.subi %y, %y : i32
  %same = arith.muli %one, %x : i32
  %less = arith.subi %same, %three : i32
  %more = arith.addi %less, %ten : i32
  %sum = arith.addi %more, %nothing : i32
  %unused = arith.divsi %x, %y : i32
  return %sum : i32
}

// A shift or an addition would need a constant of its own.
// CHECK-LABEL: @one_constant
// CHECK-NEXT: arith.constant 4
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.subi
// CHECK-NEXT: arith.divui
func.func @one_constant(%x: i32) -> i32 {
  %four = arith.constant 4 : i32
  %a = arith.muli %x, %four : i32
  %b = arith.subi %a, %four : i32
  %c = arith.divui %b, %four : i32
  return %c : i32
}

// Adding +0 changes -0, and the maximum with NaN is NaN.
// CHECK-LABEL: @floats
// CHECK: [[PRODUCT:%.*]] = arith.mulf %x, %y
// CHECK-NEXT: [[SUM:%.*]] = arith.addf [[PRODUCT]]
// CHECK-NEXT: arith.maximumf [[SUM]]
// CHECK-NEXT: return
func.func @floats(%x: f32, %y: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %infinity = arith.constant 0x7F800000 : f32
  %nx = arith.negf %x : f32
  %ny = arith.negf %y : f32
  %a = arith.mulf %nx, %ny : f32
  %b = arith.maxnumf %a, %nan : f32
  %c = arith.minimumf %infinity, %b : f32
  %d = arith.maximumf %c, %c : f32
  %e = arith.addf %d, %zero : f32
  %f = arith.maximumf %e, %nan : f32
  return %f : f32
}

// Only an index that is known to fit comes back from a narrow type.
// CHECK-LABEL: @index_casts
// CHECK: affine.for %i
// CHECK-NEXT: memref.store %i
// CHECK: affine.for %j
// CHECK-COUNT-2: arith.index_cast
func.func @index_casts(%m: memref<index>) {
  affine.for %i = 0 to 128 {
    %narrow = arith.index_cast %i : index to i8
    %back = arith.index_cast %narrow : i8 to index
    memref.store %back, %m[] : memref<index>
  }
  affine.for %j = 0 to 129 {
    %narrow = arith.index_cast %j : index to i8
    %back = arith.index_cast %narrow : i8 to index
    memref.store %back, %m[] : memref<index>
  }
  return
}

// CHECK-LABEL: @branches
// CHECK-NEXT: return %x
func.func @branches(%x: i32, %y: i32) -> i32 {
  %yes = arith.constant true
  cf.assert %yes, "holds"
  cf.cond_br %yes, ^end(%x : i32), ^other
^other:
  cf.br ^end(%y : i32)
^end(%r: i32):
  return %r : i32
}
