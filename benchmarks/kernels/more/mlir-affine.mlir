// A matrix product in the affine dialect.

!matrix = memref<?x?xf64>

func.func @kernel(%A: !matrix, %B: !matrix, %C: !matrix) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : !matrix
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %a = affine.load %A[%i, %k] : !matrix
        %b = affine.load %B[%k, %j] : !matrix
        %c = affine.load %C[%i, %j] : !matrix
        %product = arith.mulf %a, %b : f64
        %sum = arith.addf %c, %product : f64
        affine.store %sum, %C[%i, %j] : !matrix
      }
    }
  }
  return
}

func.func @large() -> i32 {
  %order = arith.constant 600 : i32
  return %order : i32
}
