// RUN: lapidary explain %s --target-cpu=x86-64-v3 | FileCheck %s
// RUN: lapidary explain %s --json | FileCheck %s --check-prefix=JSON
// RUN: echo 'func.func private @f()' | lapidary explain - | grep 'has no loops'

func.func private @report(f64)

// CHECK: structured.mlir:[[@LINE+7]]:3: nest of depth 2 in 'columns': optimized
// CHECK-NEXT: | affine.for %i = 0 to 500 {
// CHECK: new loops: interchanged
// JSON: "line": [[@LINE+4]],
// JSON-NEXT: "new_loops": "for (
// JSON-NEXT: "outcome": "optimized",
func.func @columns(%a: memref<500x500xf64>) {
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 500 {
      %old = affine.load %a[%j, %i] : memref<500x500xf64>
      %new = arith.mulf %old, %old : f64
      affine.store %new, %a[%j, %i] : memref<500x500xf64>
    }
  }
  return
}

// CHECK: structured.mlir:[[@LINE+3]]:3: nest of depth 2 in 'noisy': not reordered
// CHECK: structured.mlir:[[@LINE+5]]:7: not modelled: the call of 'report'
func.func @noisy(%a: memref<500x500xf64>) {
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 500 {
      %value = affine.load %a[%j, %i] : memref<500x500xf64>
      func.call @report(%value) : (f64) -> ()
    }
  }
  return
}
