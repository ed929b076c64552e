// Views of one buffer: slices, casts, transposes and changes of shape.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>
!row = memref<?xi32, strided<[?], offset: ?>>

memref.global "private" constant @numbers : memref<4x6xi32> = dense<[
  [0, 1, 2, 3, 4, 5], [10, 11, 12, 13, 14, 15], [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35]]>

func.func @show_layout(%grid: !grid) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %grid
    : !grid -> memref<i32>, index, index, index, index, index
  func.call @show(%offset) : (index) -> ()
  func.call @show(%sizes#0) : (index) -> ()
  func.call @show(%sizes#1) : (index) -> ()
  func.call @show(%strides#0) : (index) -> ()
  func.call @show(%strides#1) : (index) -> ()
  %first = memref.reinterpret_cast %base to offset: [%offset], sizes: [1], strides: [1]
    : memref<i32> to memref<1xi32, strided<[1], offset: ?>>
  %first_shown = memref.cast %first : memref<1xi32, strided<[1], offset: ?>> to !row
  func.call @show_row(%first_shown) : (!row) -> ()
  call @show_grid(%grid) : (!grid) -> ()
  return
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %cm1 = arith.constant -1 : index
  %h1 = func.call @hidden(%c1) : (index) -> index
  %h2 = func.call @hidden(%c2) : (index) -> index
  %h3 = func.call @hidden(%c3) : (index) -> index
  %h4 = func.call @hidden(%c4) : (index) -> index
  %hm1 = func.call @hidden(%cm1) : (index) -> index
  %all = memref.get_global @numbers : memref<4x6xi32>
  %sparse = memref.subview %all[1, 1] [2, 3] [2, 2] : memref<4x6xi32> to memref<2x3xi32, strided<[12, 2], offset: 7>>
  %sparse_shown = memref.cast %sparse : memref<2x3xi32, strided<[12, 2], offset: 7>> to !grid
  func.call @show_grid(%sparse_shown) : (!grid) -> ()
  %backward = memref.subview %all[%h3, %h4] [%h3, %h2] [%hm1, %hm1] : memref<4x6xi32> to !grid
  call @show_layout(%backward) : (!grid) -> ()
  %inner = memref.subview %backward[1, 0] [%h2, %h2] [1, 1] : !grid to !grid
  call @show_layout(%inner) : (!grid) -> ()
  %column = memref.subview %all[0, 4] [4, 1] [1, 1] : memref<4x6xi32> to memref<4xi32, strided<[6], offset: 4>>
  %column_shown = memref.cast %column : memref<4xi32, strided<[6], offset: 4>> to !row
  func.call @show_row(%column_shown) : (!row) -> ()
  %cell = memref.subview %all[2, 5] [1, 1] [1, 1] : memref<4x6xi32> to memref<i32, strided<[], offset: 17>>
  %in_cell = memref.load %cell[] : memref<i32, strided<[], offset: 17>>
  func.call @show_i32(%in_cell) : (i32) -> ()
  %turned = memref.transpose %backward (i, j) -> (j, i) : !grid to !grid
  call @show_layout(%turned) : (!grid) -> ()
  %windows = memref.reinterpret_cast %all to offset: [%h2], sizes: [%h3, %h4], strides: [%h1, %h2] : memref<4x6xi32> to !grid
  call @show_layout(%windows) : (!grid) -> ()

  %cube = memref.expand_shape %all [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xi32> into memref<4x2x3xi32>
  %face = memref.subview %cube[1, 1, 0] [3, 1, 3] [1, 1, 1] : memref<4x2x3xi32> to memref<3x3xi32, strided<[6, 1], offset: 9>>
  %face_shown = memref.cast %face : memref<3x3xi32, strided<[6, 1], offset: 9>> to !grid
  func.call @show_grid(%face_shown) : (!grid) -> ()
  %thin = memref.subview %cube[1, 1, 0] [1, 1, 3] [1, 1, 1] : memref<4x2x3xi32> to memref<1x3xi32, strided<[3, 1], offset: 9>>
  %any_thin = memref.cast %thin : memref<1x3xi32, strided<[3, 1], offset: 9>> to !grid
  call @show_layout(%any_thin) : (!grid) -> ()
  %tall = memref.collapse_shape %cube [[0, 1], [2]] : memref<4x2x3xi32> into memref<8x3xi32>
  %tall_shown = memref.cast %tall : memref<8x3xi32> to !grid
  func.call @show_grid(%tall_shown) : (!grid) -> ()
  %dynamic = memref.cast %all : memref<4x6xi32> to memref<?x?xi32>
  %flat = memref.collapse_shape %dynamic [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %flat_shown = memref.cast %flat : memref<?xi32> to !row
  func.call @show_row(%flat_shown) : (!row) -> ()
  %wide = memref.expand_shape %flat [[0, 1]] output_shape [%h2, 12] : memref<?xi32> into memref<?x12xi32>
  %wide_shown = memref.cast %wide : memref<?x12xi32> to !grid
  func.call @show_grid(%wide_shown) : (!grid) -> ()
  %pairs = memref.expand_shape %column [[0, 1]] output_shape [2, 2]
    : memref<4xi32, strided<[6], offset: 4>> into memref<2x2xi32, strided<[12, 6], offset: 4>>
  %pairs_shown = memref.cast %pairs : memref<2x2xi32, strided<[12, 6], offset: 4>> to !grid
  func.call @show_grid(%pairs_shown) : (!grid) -> ()

  %shape = memref.alloca() : memref<2xindex>
  memref.store %h3, %shape[%c0] : memref<2xindex>
  %eight = arith.muli %h2, %h4 : index
  memref.store %eight, %shape[%c1] : memref<2xindex>
  %reshaped = memref.reshape %all(%shape) : (memref<4x6xi32>, memref<2xindex>) -> memref<?x?xi32>
  %reshaped_shown = memref.cast %reshaped : memref<?x?xi32> to !grid
  func.call @show_grid(%reshaped_shown) : (!grid) -> ()
  %asked = memref.dim %reshaped, %h1 : memref<?x?xi32>
  func.call @show(%asked) : (index) -> ()

  %bytes = memref.alloc() : memref<40xi8>
  affine.for %i = 0 to 40 {
    %byte = arith.index_cast %i : index to i8
    affine.store %byte, %bytes[%i] : memref<40xi8>
  }
  %words = memref.view %bytes[%eight][%h3] : memref<40xi8> to memref<?x2xi32>
  %words_shown = memref.cast %words : memref<?x2xi32> to !grid
  func.call @show_grid(%words_shown) : (!grid) -> ()
  memref.dealloc %bytes : memref<40xi8>
  return
}
