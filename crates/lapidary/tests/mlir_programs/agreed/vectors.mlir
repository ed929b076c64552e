// Vectors of no, one and two dimensions: in memory, in calls and under elementwise ops.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>

memref.global @numbers : memref<2x8xi32> = dense<[[1, -2, 3, -4, 5, -6, 7, -8], [9, 8, 7, 6, 5, 4, 3, 2]]>

func.func @blend(%a: vector<2x4xi32>, %b: vector<2x4xi32>) -> vector<2x4xi32> {
  %is_less = arith.cmpi slt, %a, %b : vector<2x4xi32>
  %quotient = arith.floordivsi %a, %b : vector<2x4xi32>
  %float = arith.sitofp %a : vector<2x4xi32> to vector<2x4xf32>
  %magnitude = math.absf %float : vector<2x4xf32>
  %root = math.sqrt %magnitude : vector<2x4xf32>
  %whole = arith.fptosi %root : vector<2x4xf32> to vector<2x4xi32>
  %chosen = arith.select %is_less, %quotient, %whole : vector<2x4xi1>, vector<2x4xi32>
  return %chosen : vector<2x4xi32>
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %numbers = memref.get_global @numbers : memref<2x8xi32>
  affine.for %j = 0 to 5 step 2 {
    %top = affine.vector_load %numbers[0, %j + 1] : memref<2x8xi32>, vector<3xi32>
    %bottom = affine.vector_load %numbers[1, %j] : memref<2x8xi32>, vector<3xi32>
    %low, %high = arith.mulsi_extended %top, %bottom : vector<3xi32>
    %sum = arith.addi %low, %high : vector<3xi32>
    affine.vector_store %sum, %numbers[1, %j] : memref<2x8xi32>, vector<3xi32>
  }
  %numbers_shown = memref.cast %numbers : memref<2x8xi32> to !grid
  func.call @show_grid(%numbers_shown) : (!grid) -> ()

  %bytes = memref.alloc() {alignment = 32} : memref<64xi8>
  %as_vectors = memref.view %bytes[%c0][] : memref<64xi8> to memref<2xvector<2x4xi32>>
  %as_scalars = memref.view %bytes[%c0][] : memref<64xi8> to memref<4x4xi32>
  %a = arith.constant dense<[[-9, 100, 17, -1], [64, 3, -50, 26]]> : vector<2x4xi32>
  %b = arith.constant dense<4> : vector<2x4xi32>
  memref.store %a, %as_vectors[%c0] : memref<2xvector<2x4xi32>>
  %loaded = memref.load %as_vectors[%c0] : memref<2xvector<2x4xi32>>
  %blended = call @blend(%loaded, %b) : (vector<2x4xi32>, vector<2x4xi32>) -> vector<2x4xi32>
  memref.store %blended, %as_vectors[%c1] : memref<2xvector<2x4xi32>>
  %as_single = memref.view %bytes[%c0][] : memref<64xi8> to memref<vector<i32>>
  %single = memref.load %as_single[] : memref<vector<i32>>
  %square = arith.muli %single, %single : vector<i32>
  memref.store %square, %as_single[] : memref<vector<i32>>
  %as_scalars_shown = memref.cast %as_scalars : memref<4x4xi32> to !grid
  func.call @show_grid(%as_scalars_shown) : (!grid) -> ()
  memref.dealloc %bytes : memref<64xi8>
  return
}
