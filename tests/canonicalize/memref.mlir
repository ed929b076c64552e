// PASSES: canonicalize

// CHECK-LABEL: @sizes
// CHECK: [[EIGHT:%.*]] = arith.constant 8
// CHECK: memref.alloc(%n) : memref<8x?xf32>
// CHECK-NEXT: memref.cast
// CHECK-NEXT: return {{%.*}}, [[EIGHT]], %n
func.func @sizes(%n: index) -> (memref<?x?xf32>, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %eight = arith.constant 8 : index
  %m = memref.alloc(%eight, %n) : memref<?x?xf32>
  %rows = memref.dim %m, %zero : memref<?x?xf32>
  %columns = memref.dim %m, %one : memref<?x?xf32>
  return %m, %rows, %columns : memref<?x?xf32>, index, index
}

// CHECK-LABEL: @row
// CHECK-NEXT: memref.subview %m[%i, 0] [1, 16] [1, 1] : memref<8x16xf32> to memref<16xf32, strided<[1], offset: ?>>
// CHECK-NEXT: memref.load
func.func @row(%m: memref<8x16xf32>, %i: index) -> f32 {
  %zero = arith.constant 0 : index
  %sixteen = arith.constant 16 : index
  %vague = memref.cast %m : memref<8x16xf32> to memref<?x?xf32>
  %row = memref.subview %vague[%i, %zero] [1, %sixteen] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %v = memref.load %row[%i] : memref<?xf32, strided<[1], offset: ?>>
  return %v : f32
}

// CHECK-LABEL: @views
// CHECK-NEXT: memref.view %bytes[%i][] : memref<64xi8> to memref<4xf32>
// CHECK-NEXT: memref.reinterpret_cast {{.*}} to memref<4xf32, strided<[1]>>
// CHECK-NEXT: memref.load
func.func @views(%bytes: memref<64xi8>, %i: index) -> f32 {
  %four = arith.constant 4 : index
  %view = memref.view %bytes[%i][%four] : memref<64xi8> to memref<?xf32>
  %again = memref.reinterpret_cast %view to offset: [0], sizes: [%four], strides: [1] : memref<?xf32> to memref<?xf32>
  %v = memref.load %again[%i] : memref<?xf32>
  return %v : f32
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: return
func.func @never_read(%x: f32, %other: memref<f32>) {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  memref.copy %other, %other : memref<f32> to memref<f32>
  memref.dealloc %m : memref<f32>
  return
}

// CHECK-LABEL: @stored_elsewhere
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.store
func.func @stored_elsewhere(%holder: memref<memref<f32>>) {
  %m = memref.alloc() : memref<f32>
  memref.store %m, %holder[] : memref<memref<f32>>
  return
}
