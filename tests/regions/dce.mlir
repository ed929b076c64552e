// PASSES: dce

// CHECK-LABEL: @feeds_itself
// CHECK-NEXT: affine.for %i = 0 to 4 {
// CHECK-NEXT: affine.store
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @feeds_itself(%x: i32, %c: i1, %m: memref<4xi32>) {
  %r = affine.for %i = 0 to 4 iter_args(%v = %x) -> i32 {
    %next = scf.if %c -> i32 {
      %loaded = affine.load %m[%i] : memref<4xi32>
      scf.yield %loaded : i32
    } else {
      scf.yield %v : i32
    }
    affine.store %x, %m[%i] : memref<4xi32>
    affine.yield %next : i32
  }
  return
}
