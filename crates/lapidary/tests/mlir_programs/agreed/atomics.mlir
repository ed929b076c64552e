// Every kind of atomic update gives the old value and leaves the new one.

func.func @run() {
  %int = memref.alloca() : memref<i32>
  %a = arith.constant -6 : i32
  %b = arith.constant 11 : i32
  memref.store %b, %int[] : memref<i32>
  %0 = memref.atomic_rmw addi %a, %int[] : (i32, memref<i32>) -> i32
  %1 = memref.atomic_rmw maxs %a, %int[] : (i32, memref<i32>) -> i32
  %2 = memref.atomic_rmw maxu %a, %int[] : (i32, memref<i32>) -> i32
  %3 = memref.atomic_rmw mins %b, %int[] : (i32, memref<i32>) -> i32
  %4 = memref.atomic_rmw minu %b, %int[] : (i32, memref<i32>) -> i32
  %5 = memref.atomic_rmw andi %a, %int[] : (i32, memref<i32>) -> i32
  %6 = memref.atomic_rmw ori %b, %int[] : (i32, memref<i32>) -> i32
  %7 = memref.atomic_rmw xori %a, %int[] : (i32, memref<i32>) -> i32
  %8 = memref.atomic_rmw assign %b, %int[] : (i32, memref<i32>) -> i32
  %9 = memref.generic_atomic_rmw %int[] : memref<i32> {
  ^bb0(%old: i32):
    %square = arith.muli %old, %old : i32
    memref.atomic_yield %square : i32
  }
  %10 = memref.load %int[] : memref<i32>
  func.call @show_i32(%0) : (i32) -> ()
  func.call @show_i32(%1) : (i32) -> ()
  func.call @show_i32(%2) : (i32) -> ()
  func.call @show_i32(%3) : (i32) -> ()
  func.call @show_i32(%4) : (i32) -> ()
  func.call @show_i32(%5) : (i32) -> ()
  func.call @show_i32(%6) : (i32) -> ()
  func.call @show_i32(%7) : (i32) -> ()
  func.call @show_i32(%8) : (i32) -> ()
  func.call @show_i32(%9) : (i32) -> ()
  func.call @show_i32(%10) : (i32) -> ()
  func.call @end_line() : () -> ()

  %c1 = arith.constant 1 : index
  %floats = memref.alloca() : memref<2xf64>
  %x = arith.constant 2.5 : f64
  %y = arith.constant -4.0 : f64
  memref.store %x, %floats[%c1] : memref<2xf64>
  %f0 = memref.atomic_rmw addf %y, %floats[%c1] : (f64, memref<2xf64>) -> f64
  %f1 = memref.atomic_rmw maximumf %x, %floats[%c1] : (f64, memref<2xf64>) -> f64
  %f2 = memref.atomic_rmw minimumf %y, %floats[%c1] : (f64, memref<2xf64>) -> f64
  %f3 = memref.atomic_rmw maxnumf %x, %floats[%c1] : (f64, memref<2xf64>) -> f64
  %f4 = memref.atomic_rmw minnumf %y, %floats[%c1] : (f64, memref<2xf64>) -> f64
  %f5 = memref.load %floats[%c1] : memref<2xf64>
  func.call @show_f64(%f0) : (f64) -> ()
  func.call @show_f64(%f1) : (f64) -> ()
  func.call @show_f64(%f2) : (f64) -> ()
  func.call @show_f64(%f3) : (f64) -> ()
  func.call @show_f64(%f4) : (f64) -> ()
  func.call @show_f64(%f5) : (f64) -> ()
  func.call @end_line() : () -> ()
  return
}
