// MLIR names no processor. Its text stays so, and LLVM IR gets that of --target-cpu.
// RUN: lapidary opt %s -O2 --target-cpu=haswell --emit=llvm | opt -S | FileCheck %s
// RUN: lapidary opt %s -O2 --target-cpu=haswell | mlir-opt | FileCheck %s --check-prefix=MLIR

// CHECK: fmul <{{[0-9]+}} x float>
// CHECK: "target-cpu"="haswell"
// MLIR-NOT: haswell
func.func @square(%a: memref<4096xf32>) {
  affine.for %i = 0 to 4096 {
    %old = affine.load %a[%i] : memref<4096xf32>
    %new = arith.mulf %old, %old : f32
    affine.store %new, %a[%i] : memref<4096xf32>
  }
  return
}
