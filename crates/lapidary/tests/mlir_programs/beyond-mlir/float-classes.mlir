// The classes of floats that MLIR's own lowering cannot test for.

memref.global @inputs : memref<6xf32> = dense<[0.0, 0x007FFFFF, 0x80800000, 0x7F7FFFFF, 0xFF800000, 0x7FC00000]>

func.func @run() {
  %inputs = memref.get_global @inputs : memref<6xf32>
  affine.for %i = 0 to 6 {
    %x = affine.load %inputs[%i] : memref<6xf32>
    %is_infinite = math.isinf %x : f32
    %is_normal = math.isnormal %x : f32
    func.call @show_i1(%is_infinite) : (i1) -> ()
    func.call @show_i1(%is_normal) : (i1) -> ()
  }
  func.call @end_line() : () -> ()
  // OUTPUT: 0 0 0 0 0 1 0 1 1 0 0 0
  return
}
