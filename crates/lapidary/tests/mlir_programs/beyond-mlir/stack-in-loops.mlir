// A slot of fixed size in a loop does not grow the stack. MLIR's own lowering would need 40 MB.

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5000 = arith.constant 5000 : index
  %h1 = func.call @hidden(%c1) : (index) -> index
  %total = scf.for %i = %c0 to %c5000 step %c1 iter_args(%sum = %c0) -> index {
    %scratch = memref.alloca() : memref<1000xindex>
    memref.store %i, %scratch[%h1] : memref<1000xindex>
    %again = memref.load %scratch[%c1] : memref<1000xindex>
    %next = arith.addi %sum, %again : index
    scf.yield %next : index
  }
  func.call @show(%total) : (index) -> ()
  func.call @end_line() : () -> ()
  // OUTPUT: 12497500
  return
}
