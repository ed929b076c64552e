// PASSES: heap-to-stack<max-object-size=8>

// CHECK-LABEL: @buffers
// CHECK: memref.alloca() : memref<8xf32>
// CHECK: memref.alloc() : memref<9xf32>
// CHECK: memref.alloc() : memref<2xf32>
// CHECK-NOT: memref.dealloc
func.func @buffers(%i: index, %x: f32) -> memref<2xf32> {
  %small = memref.alloc() : memref<8xf32>
  %large = memref.alloc() : memref<9xf32>
  %returned = memref.alloc() : memref<2xf32>
  memref.store %x, %small[%i] : memref<8xf32>
  memref.dealloc %small : memref<8xf32>
  return %returned : memref<2xf32>
}
