// Right transformations that the check must not take for wrong ones.
// RUN: lapidary opt %s --passes=sroa,lower-affine,convert-scf-to-cf --check-each --disable-output 2>&1 | FileCheck %s
// CHECK: check-each: judged {{[1-9]}} of

func.func @never_written() -> i32 {
  %slot = memref.alloca() : memref<i32>
  %number = memref.load %slot[] : memref<i32>
  return %number : i32
}

func.func private @visit(index, index)

func.func @empty_inner_loop(%rows: index, %columns: index) {
  scf.forall (%i, %j) in (%rows, %columns) {
    func.call @visit(%i, %j) : (index, index) -> ()
  }
  return
}

func.func @lowered_to_unknown_ops(%row: memref<8xf32>) -> vector<4xf32> {
  %lanes = affine.vector_load %row[2] : memref<8xf32>, vector<4xf32>
  return %lanes : vector<4xf32>
}
