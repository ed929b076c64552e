// Globals whose elements are in the file's resources.

memref.global "private" constant @weights : memref<3xi32> = dense_resource<weights>
memref.global @bias : memref<2xf32> = dense_resource<bias>

func.func @run() {
  %weights = memref.get_global @weights : memref<3xi32>
  %row = memref.cast %weights : memref<3xi32> to memref<?xi32, strided<[?], offset: ?>>
  call @show_row(%row) : (memref<?xi32, strided<[?], offset: ?>>) -> ()
  %bias = memref.get_global @bias : memref<2xf32>
  %second = affine.load %bias[1] : memref<2xf32>
  call @show_f32(%second) : (f32) -> ()
  return
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x0400000001000000FEFFFFFF00010000",
      bias: "0x040000000000803F000020C0"
    }
  }
#-}
