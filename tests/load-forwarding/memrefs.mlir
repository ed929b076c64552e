// PASSES: load-forwarding

// CHECK-LABEL: @past_a_loop
// CHECK-NOT: memref.load
func.func @past_a_loop(%m: memref<8xf32>, %i: index, %n: index, %x: f32) -> f32 {
  %other = memref.alloc() : memref<8xf32>
  memref.store %x, %m[%i] : memref<8xf32>
  scf.for %j = %i to %n step %n {
    memref.store %x, %other[%j] : memref<8xf32>
  }
  %v = memref.load %m[%i] : memref<8xf32>
  return %v : f32
}

// CHECK-LABEL: @written_by_the_last_iteration
// CHECK: memref.load
func.func @written_by_the_last_iteration(%m: memref<8xf32>, %i: index, %n: index, %x: f32) {
  memref.store %x, %m[%i] : memref<8xf32>
  scf.for %j = %i to %n step %n {
    %v = memref.load %m[%i] : memref<8xf32>
    %w = arith.addf %v, %v : f32
    memref.store %w, %m[%i] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: @written_through_a_view
// CHECK: memref.load
func.func @written_through_a_view(%i: index, %x: f32, %y: f32) -> f32 {
  %m = memref.alloca() : memref<8xf32>
  %view = memref.cast %m : memref<8xf32> to memref<?xf32>
  memref.store %x, %m[%i] : memref<8xf32>
  memref.store %y, %view[%i] : memref<?xf32>
  %v = memref.load %m[%i] : memref<8xf32>
  return %v : f32
}
