// A tiled product of matrices of dynamic size, with ragged last tiles.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func private @numbered(%rows: index, %columns: index) -> memref<?x?xi32> {
  %m = memref.alloc(%rows, %columns) {alignment = 64} : memref<?x?xi32>
  affine.parallel (%i, %j) = (0, 0) to (symbol(%rows), symbol(%columns)) {
    %n = affine.apply affine_map<(i, j) -> ((i * 5 - j * 3) mod 7 - 3)>(%i, %j)
    %element = arith.index_cast %n : index to i32
    affine.store %element, %m[%i, %j] : memref<?x?xi32>
  }
  return %m : memref<?x?xi32>
}

func.func @multiply_add(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %c, %c0 : memref<?x?xi32>
  %columns = memref.dim %c, %c1 : memref<?x?xi32>
  %depth = memref.dim %a, %c1 : memref<?x?xi32>
  affine.for %tile = 0 to %rows step 4 {
    affine.for %i = affine_map<(t) -> (t)>(%tile) to min affine_map<(t)[n] -> (t + 4, n)>(%tile)[%rows] {
      affine.for %j = 0 to %columns {
        affine.prefetch %c[%i + 1, %j], write, locality<2>, data : memref<?x?xi32>
        %first = affine.load %c[%i, %j] : memref<?x?xi32>
        %dot = affine.for %k = 0 to %depth iter_args(%sum = %first) -> i32 {
          %x = affine.load %a[%i, %k] : memref<?x?xi32>
          %y = affine.load %b[symbol(%depth) - 1 - %k, %j] : memref<?x?xi32>
          %product = arith.muli %x, %y : i32
          %next = arith.addi %sum, %product : i32
          affine.yield %next : i32
        }
        affine.store %dot, %c[%i, %j] : memref<?x?xi32>
      }
    }
  }
  return
}

func.func @run() {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %h3 = func.call @hidden(%c3) : (index) -> index
  %h5 = func.call @hidden(%c5) : (index) -> index
  %h7 = func.call @hidden(%c7) : (index) -> index
  %a = call @numbered(%h7, %h3) : (index, index) -> memref<?x?xi32>
  %b = call @numbered(%h3, %h5) : (index, index) -> memref<?x?xi32>
  %c = call @numbered(%h7, %h5) : (index, index) -> memref<?x?xi32>
  call @multiply_add(%a, %b, %c) : (memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()
  %c_shown = memref.cast %c : memref<?x?xi32> to !grid
  func.call @show_grid(%c_shown) : (!grid) -> ()
  memref.dealloc %a : memref<?x?xi32>
  memref.dealloc %b : memref<?x?xi32>
  memref.dealloc %c : memref<?x?xi32>
  return
}
