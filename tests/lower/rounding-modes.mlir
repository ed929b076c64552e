// RUN: lapidary opt %s --emit=llvm -o %t.ll && clang -Wno-override-module %t.ll %S/inputs/rounding-modes.c -lm -o %t && ./%t

func.func @narrow(%x: f64, %results: memref<5xf32>) attributes {llvm.emit_c_interface} {
  %even = arith.truncf %x to_nearest_even : f64 to f32
  %down = arith.truncf %x downward : f64 to f32
  %up = arith.truncf %x upward : f64 to f32
  %inward = arith.truncf %x toward_zero : f64 to f32
  %away = arith.truncf %x to_nearest_away : f64 to f32
  affine.store %even, %results[0] : memref<5xf32>
  affine.store %down, %results[1] : memref<5xf32>
  affine.store %up, %results[2] : memref<5xf32>
  affine.store %inward, %results[3] : memref<5xf32>
  affine.store %away, %results[4] : memref<5xf32>
  return
}
