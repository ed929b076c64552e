// PASSES: dse

// CHECK-LABEL: @unread
// CHECK-NOT: memref.
func.func @unread(%i: index, %x: f32) {
  %m = memref.alloc() : memref<8xf32>
  memref.store %x, %m[%i] : memref<8xf32>
  memref.dealloc %m : memref<8xf32>
  return
}

// CHECK-LABEL: @overwritten
// CHECK: memref.store
// CHECK-NOT: memref.store
func.func @overwritten(%m: memref<8xf32>, %i: index, %x: f32, %y: f32) {
  memref.store %x, %m[%i] : memref<8xf32>
  memref.store %y, %m[%i] : memref<8xf32>
  return
}

// CHECK-LABEL: @read_in_a_region
// CHECK-COUNT-3: memref.store
func.func @read_in_a_region(%m: memref<8xf32>, %out: memref<8xf32>, %i: index, %c: i1, %x: f32) {
  memref.store %x, %m[%i] : memref<8xf32>
  scf.if %c {
    %v = memref.load %m[%i] : memref<8xf32>
    memref.store %v, %out[%i] : memref<8xf32>
  }
  memref.store %x, %m[%i] : memref<8xf32>
  return
}
