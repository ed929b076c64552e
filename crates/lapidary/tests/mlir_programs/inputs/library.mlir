// One side of calls that cross between our lowering, MLIR's and C.

memref.global @shared : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

func.func @column(%grid: memref<?x?xi32>, %j: index)
    -> (i8, memref<?xi32, strided<[?], offset: ?>>, i64) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %grid, %c0 : memref<?x?xi32>
  %column = memref.subview %grid[0, %j] [%rows, 1] [1, 1]
    : memref<?x?xi32> to memref<?xi32, strided<[?], offset: ?>>
  %narrow = arith.index_cast %rows : index to i8
  %wide = arith.index_cast %j : index to i64
  return %narrow, %column, %wide : i8, memref<?xi32, strided<[?], offset: ?>>, i64
}

func.func @filled(%size: index, %value: memref<i32>) -> memref<*xi32> attributes {llvm.emit_c_interface} {
  %row = memref.alloc(%size) {alignment = 64} : memref<?xi32>
  %element = memref.load %value[] : memref<i32>
  affine.for %i = 0 to %size {
    affine.store %element, %row[%i] : memref<?xi32>
  }
  %any = memref.cast %row : memref<?xi32> to memref<*xi32>
  return %any : memref<*xi32>
}

// A private function keeps its C interface, though nothing here calls it.
func.func private @private_rank(%any: memref<*xi32>) -> index attributes {llvm.emit_c_interface} {
  %rank = memref.rank %any : memref<*xi32>
  return %rank : index
}

func.func @square(%rows: vector<2x2xi32>) -> vector<2x2xi32> {
  %squares = arith.muli %rows, %rows : vector<2x2xi32>
  return %squares : vector<2x2xi32>
}
