// Unranked memrefs as arguments, results and carried values.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>
!row = memref<?xi32, strided<[?], offset: ?>>

func.func private @show_shape(%any: memref<*xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = memref.rank %any : memref<*xi32>
  func.call @show(%rank) : (index) -> ()
  scf.for %dim = %c0 to %rank step %c1 {
    %size = memref.dim %any, %dim : memref<*xi32>
    func.call @show(%size) : (index) -> ()
  }
  func.call @end_line() : () -> ()
  return
}

func.func @make(%rows: index) -> (memref<*xi32>, index) {
  %grid = memref.alloc(%rows) : memref<?x4xi32>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%rows), 4) {
    %n = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    %element = arith.index_cast %n : index to i32
    affine.store %element, %grid[%i, %j] : memref<?x4xi32>
  }
  %any = memref.cast %grid : memref<?x4xi32> to memref<*xi32>
  return %any, %rows : memref<*xi32>, index
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %h2 = func.call @hidden(%c2) : (index) -> index
  %h3 = func.call @hidden(%c3) : (index) -> index
  %made:2 = call @make(%h3) : (index) -> (memref<*xi32>, index)
  call @show_shape(%made#0) : (memref<*xi32>) -> ()
  %grid = memref.cast %made#0 : memref<*xi32> to memref<?x4xi32>
  %grid_shown = memref.cast %grid : memref<?x4xi32> to !grid
  func.call @show_grid(%grid_shown) : (!grid) -> ()
  %odd = memref.reinterpret_cast %made#0 to offset: [1], sizes: [6], strides: [2]
    : memref<*xi32> to memref<6xi32, strided<[2], offset: 1>>
  %odd_shown = memref.cast %odd : memref<6xi32, strided<[2], offset: 1>> to !row
  func.call @show_row(%odd_shown) : (!row) -> ()

  %shape = memref.alloca(%h2) : memref<?xindex>
  memref.store %c2, %shape[%c0] : memref<?xindex>
  memref.store %c6, %shape[%c1] : memref<?xindex>
  %reshaped = memref.reshape %made#0(%shape) : (memref<*xi32>, memref<?xindex>) -> memref<*xi32>
  call @show_shape(%reshaped) : (memref<*xi32>) -> ()
  %wide = memref.cast %reshaped : memref<*xi32> to memref<?x?xi32>
  %wide_shown = memref.cast %wide : memref<?x?xi32> to !grid
  func.call @show_grid(%wide_shown) : (!grid) -> ()

  // Each iteration's descriptor outlives the cast of the next.
  %scalar = memref.alloca() : memref<i32>
  %first = memref.cast %scalar : memref<i32> to memref<*xi32>
  %last = scf.for %rows = %c0 to %h3 step %c1 iter_args(%previous = %first) -> memref<*xi32> {
    %top = memref.subview %grid[0, 0] [%rows, 4] [1, 1] : memref<?x4xi32> to memref<?x4xi32, strided<[4, 1]>>
    %current = memref.cast %top : memref<?x4xi32, strided<[4, 1]>> to memref<*xi32>
    func.call @show_shape(%previous) : (memref<*xi32>) -> ()
    scf.yield %current : memref<*xi32>
  }
  call @show_shape(%last) : (memref<*xi32>) -> ()
  memref.dealloc %made#0 : memref<*xi32>
  return
}
