// Regions go too, and the result is valid MLIR.
// RUN: lapidary reduce %s --test '! grep -q arith.mulf $1' && mlir-opt reduced.mlir | FileCheck %s --implicit-check-not=scf. --implicit-check-not=memref. --implicit-check-not=@other
// CHECK: arith.mulf

func.func @other(%x: i32) -> i32 {
  return %x : i32
}

func.func @scale(%a: memref<?xf32>, %n: index, %c: i1) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %start = arith.constant 1.0 : f32
  %product = scf.for %i = %zero to %n step %one iter_args(%so_far = %start) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %next = scf.if %c -> f32 {
      %y = arith.mulf %so_far, %x : f32
      scf.yield %y : f32
    } else {
      scf.yield %so_far : f32
    }
    scf.yield %next : f32
  }
  return %product : f32
}
