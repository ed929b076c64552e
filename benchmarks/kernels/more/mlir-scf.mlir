// The lower triangle of C = A' B in the scf dialect, with the sum carried by its loop.

!matrix = memref<?x?xf64>

func.func @kernel(%A: !matrix, %B: !matrix, %C: !matrix) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : !matrix
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  scf.for %i = %c0 to %n step %c1 {
    %end = arith.addi %i, %c1 : index
    scf.for %j = %c0 to %end step %c1 {
      %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> (f64) {
        %a = memref.load %A[%k, %i] : !matrix
        %b = memref.load %B[%k, %j] : !matrix
        %product = arith.mulf %a, %b : f64
        %next = arith.addf %sum, %product : f64
        scf.yield %next : f64
      }
      memref.store %total, %C[%i, %j] : !matrix
    }
  }
  return
}

func.func @large() -> i32 {
  %order = arith.constant 700 : i32
  return %order : i32
}
