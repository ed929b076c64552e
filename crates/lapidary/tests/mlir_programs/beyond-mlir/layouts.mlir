// Allocations with layouts, and vector accesses to strided rows and to several rows. MLIR's own
// lowering refuses them.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>

#padded = affine_map<(i, j)[s] -> (i * s + j * 2 + 3)>

memref.global @numbers : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>

func.func @run() {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %h2 = func.call @hidden(%c2) : (index) -> index
  %h9 = func.call @hidden(%c9) : (index) -> index
  %numbers = memref.get_global @numbers : memref<3x4xi32>
  %corner = memref.subview %numbers[1, 1] [2, 3] [1, 1] : memref<3x4xi32> to memref<2x3xi32, strided<[4, 1], offset: 5>>
  %columns = memref.alloca() : memref<2x3xi32, strided<[1, 2], offset: 1>>
  %padded = memref.alloc(%h2)[%h9] : memref<?x3xi32, #padded>
  memref.copy %corner, %columns : memref<2x3xi32, strided<[4, 1], offset: 5>> to memref<2x3xi32, strided<[1, 2], offset: 1>>
  memref.copy %columns, %padded : memref<2x3xi32, strided<[1, 2], offset: 1>> to memref<?x3xi32, #padded>
  %padded_shown = memref.cast %padded : memref<?x3xi32, #padded> to !grid
  func.call @show_grid(%padded_shown) : (!grid) -> ()
  // OUTPUT: 6 7 8
  // OUTPUT: 10 11 12
  %block = affine.vector_load %numbers[0, 1] : memref<3x4xi32>, vector<2x2xi32>
  affine.vector_store %block, %padded[0, 1] : memref<?x3xi32, #padded>, vector<2x2xi32>
  %row = affine.vector_load %padded[1, 0] : memref<?x3xi32, #padded>, vector<3xi32>
  affine.vector_store %row, %numbers[0, 0] : memref<3x4xi32>, vector<3xi32>
  %numbers_shown = memref.cast %numbers : memref<3x4xi32> to !grid
  func.call @show_grid(%numbers_shown) : (!grid) -> ()
  // OUTPUT: 10 6 7 4
  // OUTPUT: 5 6 7 8
  // OUTPUT: 9 10 11 12
  memref.dealloc %padded : memref<?x3xi32, #padded>
  return
}
