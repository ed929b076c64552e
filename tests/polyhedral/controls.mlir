// MLIR has no C library for memory or threads, but its loops are tiled all the same.
// RUN: lapidary opt %s -O3 -polly-tile-sizes=8,16 -polly-parallel -polly-enable-mse --remarks -o %t.mlir 2>&1 | FileCheck %s --implicit-check-not=threads
// RUN: mlir-opt %t.mlir -o /dev/null

// CHECK: static-expansion: in 'sums': skipped: there is no C library
// CHECK: schedule: in 'sums': 2 loops are tiled by 8 x 16
// CHECK: codegen: in 'sums': new loops: rescheduled
func.func @sums(%terms: memref<100x100xf64>, %sums: memref<100xf64>) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %term = affine.load %terms[%i, %j] : memref<100x100xf64>
      %old = affine.load %sums[%j] : memref<100xf64>
      %new = arith.addf %old, %term : f64
      affine.store %new, %sums[%j] : memref<100xf64>
    }
  }
  return
}
