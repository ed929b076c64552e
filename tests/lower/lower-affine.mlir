// PASSES: lower-affine

// CHECK-LABEL: @bounds
// CHECK: %[[LOWER:.*]] = arith.maxsi
// CHECK: %[[UPPER:.*]] = arith.minsi
// CHECK: scf.for %[[I:.*]] = %[[LOWER]] to %[[UPPER]] step %c2{{.*}} iter_args
// CHECK: %[[NEXT:.*]] = arith.addi %[[I]], %c1
// CHECK: memref.load %{{.*}}[%[[NEXT]]]
// CHECK: scf.yield
func.func @bounds(%a: memref<?xf32>, %n: index, %first: f32) -> f32 {
  %last = affine.for %i = max affine_map<()[n] -> (0, n - 8)>()[%n]
      to min affine_map<()[n] -> (n, 64)>()[%n] step 2 iter_args(%previous = %first) -> f32 {
    %x = affine.load %a[%i + 1] : memref<?xf32>
    affine.yield %x : f32
  }
  return %last : f32
}

// CHECK-LABEL: @powers_of_two
// CHECK-NOT: arith.divsi
// CHECK: arith.shrsi
// CHECK: arith.andi
// CHECK-NOT: arith.remsi
func.func @powers_of_two(%n: index) -> index {
  %r = affine.apply affine_map<()[n] -> (n floordiv 8 + n mod 4)>()[%n]
  return %r : index
}

// An affine.apply may have been hoisted to where its divisor is zero.
// CHECK-LABEL: @divisor_is_a_symbol
// CHECK: %[[SAFE:.*]] = arith.maxsi %{{.*}}, %c1
// CHECK: arith.divsi %{{.*}}, %[[SAFE]]
func.func @divisor_is_a_symbol(%n: index, %by: index) -> index {
  %r = affine.apply affine_map<()[n, by] -> (n floordiv by)>()[%n, %by]
  return %r : index
}

// CHECK-LABEL: @reduction
// CHECK: %[[ONE:.*]] = arith.constant 1.0
// CHECK: scf.parallel {{.*}} init (%[[ONE]])
// CHECK: scf.reduce
// CHECK: arith.mulf
// CHECK: scf.reduce.return
func.func @reduction(%x: f32, %n: index) -> f32 {
  %r = affine.parallel (%i) = (0) to (%n) reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: @no_dimensions
// CHECK: scf.parallel (%{{.*}}) = (%c0{{.*}}) to (%c1
func.func @no_dimensions(%x: f32, %a: memref<f32>) {
  affine.parallel () = () to () {
    affine.store %x, %a[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @transfer
// CHECK-SAME: (%[[FAR:.*]]: memref<64xf32>, %[[NEAR:.*]]: memref<8xf32, 1>, %[[TAG:.*]]: memref<1xi32>, %[[N:.*]]: index)
// CHECK: memref.dma_start %[[FAR]][%{{.*}}], %[[NEAR]][%{{.*}}], %[[N]], %[[TAG]][%c0
// CHECK: memref.dma_wait %[[TAG]][%c0{{.*}}], %[[N]]
func.func @transfer(%far: memref<64xf32>, %near: memref<8xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.dma_start %far[%n * 2], %near[1], %tag[0], %n : memref<64xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}
