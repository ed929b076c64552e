// Memrefs through block arguments, selects, loops and indirect calls, and several results.

!row = memref<?xi32, strided<[?], offset: ?>>

memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>
memref.global "private" @squares : memref<3xi32> = dense<[1, 4, 9]>

func.func private @first(%row: memref<?xi32>) -> (i8, memref<?xi32>, f64) {
  %c0 = arith.constant 0 : index
  %element = memref.load %row[%c0] : memref<?xi32>
  %byte = arith.trunci %element : i32 to i8
  %float = arith.sitofp %element : i32 to f64
  return %byte, %row, %float : i8, memref<?xi32>, f64
}

// A private function may have a name that the lowering needs from the C library.
func.func private @erf(%x: f64) -> f64 {
  %y = arith.addf %x, %x : f64
  return %y : f64
}

func.func @pick(%key: i32, %a: memref<?xi32>, %b: memref<?xi32>) -> memref<?xi32> {
  %one = arith.constant 1 : i32
  cf.switch %key : i32, [
    default: ^compare,
    0: ^done(%a : memref<?xi32>),
    1: ^done(%b : memref<?xi32>)
  ]
^done(%chosen: memref<?xi32>):
  return %chosen : memref<?xi32>
^compare:
  %is_odd = arith.trunci %key : i32 to i1
  %either = arith.select %is_odd, %a, %b : memref<?xi32>
  %is_large = arith.cmpi sgt, %key, %one : i32
  cf.assert %is_large, "the key is negative"
  cf.cond_br %is_odd, ^done(%either : memref<?xi32>), ^done(%b : memref<?xi32>)
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %primes = memref.get_global @primes : memref<4xi32>
  %squares = memref.get_global @squares : memref<3xi32>
  %a = memref.cast %primes : memref<4xi32> to memref<?xi32>
  %b = memref.cast %squares : memref<3xi32> to memref<?xi32>
  %callee = func.constant @first : (memref<?xi32>) -> (i8, memref<?xi32>, f64)
  %last:2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%x = %a, %y = %b) -> (memref<?xi32>, memref<?xi32>) {
    %key = arith.index_cast %i : index to i32
    %chosen = func.call @pick(%key, %x, %y) : (i32, memref<?xi32>, memref<?xi32>) -> memref<?xi32>
    %r:3 = func.call_indirect %callee(%chosen) : (memref<?xi32>) -> (i8, memref<?xi32>, f64)
    %doubled = func.call @erf(%r#2) : (f64) -> f64
    func.call @show_i8(%r#0) : (i8) -> ()
    func.call @show_f64(%doubled) : (f64) -> ()
    %shown = memref.cast %r#1 : memref<?xi32> to !row
    func.call @show_row(%shown) : (!row) -> ()
    memref.store %key, %squares[%c1] : memref<3xi32>
    scf.yield %y, %x : memref<?xi32>, memref<?xi32>
  }
  return
}
