// memref.copy between contiguous, strided, empty and unranked memrefs, and memref.realloc.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>
!row = memref<?xi32, strided<[?], offset: ?>>

memref.global "private" constant @numbers : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
memref.global "private" @canvas : memref<4x6xi32> = dense<-1>

func.func @run() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %h0 = func.call @hidden(%c0) : (index) -> index
  %h2 = func.call @hidden(%c2) : (index) -> index
  %h3 = func.call @hidden(%c3) : (index) -> index
  %h4 = func.call @hidden(%c4) : (index) -> index
  %h6 = func.call @hidden(%c6) : (index) -> index
  %numbers = memref.get_global @numbers : memref<3x4xi32>
  %canvas = memref.get_global @canvas : memref<4x6xi32>
  %whole = memref.alloc(%h3) : memref<?x4xi32>
  memref.copy %numbers, %whole : memref<3x4xi32> to memref<?x4xi32>
  %whole_shown = memref.cast %whole : memref<?x4xi32> to !grid
  func.call @show_grid(%whole_shown) : (!grid) -> ()
  %patch = memref.subview %canvas[1, 1] [3, 4] [1, 1] : memref<4x6xi32> to memref<3x4xi32, strided<[6, 1], offset: 7>>
  memref.copy %whole, %patch : memref<?x4xi32> to memref<3x4xi32, strided<[6, 1], offset: 7>>
  %turned = memref.transpose %numbers (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %stripes = memref.subview %canvas[0, 0] [4, 3] [1, 2] : memref<4x6xi32> to memref<4x3xi32, strided<[6, 2]>>
  memref.copy %turned, %stripes : memref<4x3xi32, strided<[1, 4]>> to memref<4x3xi32, strided<[6, 2]>>
  %nothing = memref.subview %numbers[0, 0] [%h0, 2] [1, 2] : memref<3x4xi32> to memref<?x2xi32, strided<[4, 2]>>
  %nowhere = memref.subview %canvas[0, 0] [%h0, 2] [1, 1] : memref<4x6xi32> to memref<?x2xi32, strided<[6, 1]>>
  memref.copy %nothing, %nowhere : memref<?x2xi32, strided<[4, 2]>> to memref<?x2xi32, strided<[6, 1]>>
  %snapshot = memref.alloca() : memref<4x6xi32>
  memref.copy %canvas, %snapshot : memref<4x6xi32> to memref<4x6xi32>
  %snapshot_shown = memref.cast %snapshot : memref<4x6xi32> to !grid
  func.call @show_grid(%snapshot_shown) : (!grid) -> ()

  %tall = memref.alloca() : memref<4x3xi32>
  %any_source = memref.cast %turned : memref<4x3xi32, strided<[1, 4]>> to memref<*xi32>
  %any_target = memref.cast %tall : memref<4x3xi32> to memref<*xi32>
  memref.copy %any_source, %any_target : memref<*xi32> to memref<*xi32>
  %tall_shown = memref.cast %tall : memref<4x3xi32> to !grid
  func.call @show_grid(%tall_shown) : (!grid) -> ()

  %row = memref.subview %numbers[1, 0] [1, 4] [1, 1] : memref<3x4xi32> to memref<4xi32, strided<[1], offset: 4>>
  %small = memref.alloc() : memref<4xi32>
  memref.copy %row, %small : memref<4xi32, strided<[1], offset: 4>> to memref<4xi32>
  %grown = memref.realloc %small(%h6) {alignment = 32} : memref<4xi32> to memref<?xi32>
  affine.for %i = 4 to 6 {
    %element = arith.index_cast %i : index to i32
    affine.store %element, %grown[%i] : memref<?xi32>
  }
  %grown_shown = memref.cast %grown : memref<?xi32> to !row
  func.call @show_row(%grown_shown) : (!row) -> ()
  %shrunk = memref.realloc %grown : memref<?xi32> to memref<2xi32>
  %shrunk_shown = memref.cast %shrunk : memref<2xi32> to !row
  func.call @show_row(%shrunk_shown) : (!row) -> ()
  memref.dealloc %shrunk : memref<2xi32>
  memref.dealloc %whole : memref<?x4xi32>
  return
}
