// What MLIR's own lowering refuses or gets wrong: clamping, atomic products, and wide exponents.

memref.global @inputs : memref<3xf32> = dense<[-3.0, 0.5, 9.0]>

func.func @run() {
  %inputs = memref.get_global @inputs : memref<3xf32>
  %least = arith.constant -1.0 : f32
  %greatest = arith.constant 2.0 : f32
  %exponent = arith.constant -3 : i64
  affine.for %i = 0 to 3 {
    %x = memref.atomic_rmw mulf %greatest, %inputs[%i] : (f32, memref<3xf32>) -> f32
    %doubled = affine.load %inputs[%i] : memref<3xf32>
    %clamped = math.clampf %x to [%least, %greatest] : f32
    %power = math.fpowi %x, %exponent : f32, i64
    func.call @show_f32(%doubled) : (f32) -> ()
    func.call @show_f32(%clamped) : (f32) -> ()
    func.call @show_f32(%power) : (f32) -> ()
    func.call @end_line() : () -> ()
  }
  // OUTPUT: -6000 -1000 -37
  // OUTPUT: 1000 500 8000
  // OUTPUT: 18000 2000 1
  return
}
