// PASSES: fold-globals

// CHECK-NOT: @unread
memref.global "private" @unread : memref<4xi32> = dense<0>
// CHECK: memref.global "private" constant @unwritten
memref.global "private" @unwritten : memref<4xi32> = dense<3>
// CHECK: memref.global "private" @changed
memref.global "private" @changed : memref<4xi32> = dense<3>

// CHECK-NOT: @unread
func.func @f(%i: index, %j: index) -> i32 {
  %a = memref.get_global @unread : memref<4xi32>
  %b = memref.get_global @unwritten : memref<4xi32>
  %c = memref.get_global @changed : memref<4xi32>
  %v = memref.load %b[%i] : memref<4xi32>
  memref.store %v, %a[%i] : memref<4xi32>
  memref.store %v, %c[%i] : memref<4xi32>
  %w = memref.load %c[%j] : memref<4xi32>
  return %w : i32
}
