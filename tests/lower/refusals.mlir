// RUN: lapidary opt %s --passes=convert-to-llvm --emit=mlir --split-input-file > /dev/null 2> %t; test $? = 1 && FileCheck %s < %t

func.func @unknown_op() {
  // CHECK: refusals.mlir:[[@LINE+1]]:3: error: {{.*}}cannot lower 'gpu.barrier': it has no lowering
  "gpu.barrier"() : () -> ()
  return
}

// -----

// CHECK: refusals.mlir:[[@LINE+1]]:1: error: {{.*}}cannot lower 'func.func @tensors': a 'tensor' must be bufferized
func.func @tensors(%t: tensor<4xf32>) {
  return
}

// -----

func.func @tiled() {
  // CHECK: refusals.mlir:[[@LINE+1]]:{{.*}}cannot lower 'memref.alloc': the layout of a 'memref' is not strided
  %a = memref.alloc() : memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return
}

// -----

func.func @narrow_floats(%x: f8E5M2) -> f8E5M2 {
  // CHECK: refusals.mlir:[[@LINE+1]]:{{.*}}cannot lower 'arith.addf': LLVM has no arithmetic on 'f8E5M2'
  %y = arith.addf %x, %x : f8E5M2
  return %y : f8E5M2
}

// -----

// CHECK: refusals.mlir:[[@LINE+1]]:{{.*}}cannot lower 'arith.constant': it stands outside any function
%stray = arith.constant 1 : i32

// -----

// CHECK: refusals.mlir:[[@LINE+1]]:{{.*}}cannot lower 'builtin.module': it gives 'index' 32 bits
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, index = 32 : i64>} {
}

// -----

// CHECK-NOT: error
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 64>>} {
}
