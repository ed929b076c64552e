// PASSES: licm

// CHECK-LABEL: @nest(
// CHECK: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divui
// CHECK-NEXT: memref.store
func.func @nest(%out: memref<?xindex>, %n: index, %a: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %square = arith.muli %a, %a : index
      %row = arith.addi %square, %i : index
      %may_fault = arith.divui %row, %n : index
      memref.store %may_fault, %out[%j] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @reads(
// CHECK: affine.load %{{.*}}[0]
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load %{{.*}}[1]
func.func @reads(%in: memref<8xf32>) -> memref<8xf32> {
  %out = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %fixed = affine.load %in[0] : memref<8xf32>
    %changing = affine.load %out[1] : memref<8xf32>
    %sum = arith.addf %fixed, %changing : f32
    affine.store %sum, %out[%i] : memref<8xf32>
  }
  return %out : memref<8xf32>
}
