// Calls library.mlir, directly and through bridge.c.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>
!row = memref<?xi32, strided<[?], offset: ?>>

memref.global @shared : memref<2x2xi32>
func.func private @column(memref<?x?xi32>, index) -> (i8, !row, i64)
func.func private @filled(index, memref<i32>) -> memref<*xi32>
func.func private @square(vector<2x2xi32>) -> vector<2x2xi32>
func.func private @through_c(memref<?x?xi32>, memref<*xi32>) -> (!row, index)
  attributes {llvm.emit_c_interface}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %shared = memref.get_global @shared : memref<2x2xi32>
  %grid = memref.cast %shared : memref<2x2xi32> to memref<?x?xi32>
  %r:3 = call @column(%grid, %c1) : (memref<?x?xi32>, index) -> (i8, !row, i64)
  call @show_i8(%r#0) : (i8) -> ()
  call @show_i64(%r#2) : (i64) -> ()
  call @show_row(%r#1) : (!row) -> ()
  // OUTPUT: 2 1 2 4

  %seven = arith.constant 7 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %seven, %cell[] : memref<i32>
  %any = call @filled(%c3, %cell) : (index, memref<i32>) -> memref<*xi32>
  %filled = memref.cast %any : memref<*xi32> to !row
  call @show_row(%filled) : (!row) -> ()
  // OUTPUT: 7 7 7

  %from_c:2 = call @through_c(%grid, %any) : (memref<?x?xi32>, memref<*xi32>) -> (!row, index)
  call @show(%from_c#1) : (index) -> ()
  call @show_row(%from_c#0) : (!row) -> ()
  // OUTPUT: 2115 1 3
  memref.dealloc %any : memref<*xi32>

  %rows = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %squares = call @square(%rows) : (vector<2x2xi32>) -> vector<2x2xi32>
  %bytes = memref.alloca() {alignment = 16} : memref<16xi8>
  %as_vector = memref.view %bytes[%c0][] : memref<16xi8> to memref<vector<2x2xi32>>
  %as_scalars = memref.view %bytes[%c0][] : memref<16xi8> to memref<4xi32>
  memref.store %squares, %as_vector[] : memref<vector<2x2xi32>>
  %shown = memref.cast %as_scalars : memref<4xi32> to !row
  call @show_row(%shown) : (!row) -> ()
  // OUTPUT: 1 4 9 16
  return
}
