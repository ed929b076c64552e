// RUN: test "$(lapidary run %s --entry element 1 2)" = 12
// RUN: { lapidary run %s --entry element 0 3; lapidary run %s --entry element -1 0; echo "status $?"; } 2>&1 | FileCheck %s

memref.global constant @grid : memref<2x3xi32> = dense<[[0, 1, 2], [10, 11, 12]]>

func.func @element(%row: index, %column: index) -> i32 {
  %zero = arith.constant 0 : index
  %is_natural = arith.cmpi sge, %row, %zero : index
  cf.assert %is_natural, "a negative row"
  %grid = memref.get_global @grid : memref<2x3xi32>
  // CHECK: undefined.mlir:[[@LINE+1]]:{{[0-9]+}}: error: undefined behaviour: index 3 in dimension 1, whose size is 3
  %element = memref.load %grid[%row, %column] : memref<2x3xi32>
  return %element : i32
}
// CHECK: error: the program aborted: a negative row
// CHECK: status 134
