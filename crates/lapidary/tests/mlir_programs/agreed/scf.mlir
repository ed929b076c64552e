// Every op of scf, nested in the others.

!grid = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @collatz(%start: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.while (%n = %start, %steps = %c0) : (index, index) -> (index, index) {
    %goes_on = arith.cmpi ne, %n, %c1 : index
    scf.condition(%goes_on) %steps, %n : index, index
  } do {
  ^bb0(%steps: index, %n: index):
    %parity = arith.remui %n, %c2 : index
    %is_even = arith.cmpi eq, %parity, %c0 : index
    %next = scf.if %is_even -> index {
      %half = arith.divui %n, %c2 : index
      scf.yield %half : index
    } else {
      %triple = arith.muli %n, %c3 : index
      %odd = arith.addi %triple, %c1 : index
      scf.yield %odd : index
    }
    %more = arith.addi %steps, %c1 : index
    scf.yield %next, %more : index, index
  }
  return %r#0 : index
}

func.func @classify(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c10 = arith.constant 10 : index
  %r = scf.index_switch %n -> index
  case 2 {
    scf.yield %c10 : index
  }
  case -1 {
    %root = scf.execute_region -> index {
      cf.br ^again(%c0 : index)
    ^again(%k: index):
      %square = arith.muli %k, %k : index
      %next = arith.addi %k, %c1 : index
      %is_short = arith.cmpi slt, %square, %c10 : index
      cf.cond_br %is_short, ^again(%next : index), ^found
    ^found:
      scf.yield %k : index
    }
    scf.yield %root : index
  }
  default {
    scf.yield %c7 : index
  }
  return %r : index
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %cm3 = arith.constant -3 : index
  %h0 = func.call @hidden(%c0) : (index) -> index
  %h2 = func.call @hidden(%c2) : (index) -> index
  %h3 = func.call @hidden(%c3) : (index) -> index
  %h9 = func.call @hidden(%c9) : (index) -> index
  scf.for %n = %c1 to %h9 step %c1 {
    %steps = func.call @collatz(%n) : (index) -> index
    func.call @show(%steps) : (index) -> ()
  }
  func.call @end_line() : () -> ()
  scf.for %n = %cm3 to %h3 step %c1 {
    %class = func.call @classify(%n) : (index) -> index
    func.call @show(%class) : (index) -> ()
  }
  func.call @end_line() : () -> ()
  // The carried values change places, and an empty loop gives the first ones.
  scf.for %end = %cm3 to %h9 step %h2 {
    %r:2 = scf.for %i = %h0 to %end step %h3 iter_args(%a = %c1, %b = %c2) -> (index, index) {
      scf.yield %b, %a : index, index
    }
    func.call @show(%r#0) : (index) -> ()
    func.call @show(%r#1) : (index) -> ()
  }
  func.call @end_line() : () -> ()
  %low = arith.constant 120 : i8
  %high = arith.constant 140 : i8
  %six = arith.constant 6 : i8
  scf.for unsigned %i = %low to %high step %six : i8 {
    func.call @show_i8(%i) : (i8) -> ()
  }
  scf.for %i = %low to %high step %six : i8 {
    func.call @show_i8(%i) : (i8) -> ()
  }
  func.call @end_line() : () -> ()
  scf.for %n = %c0 to %h3 step %c1 {
    %r:2 = scf.parallel (%i, %j) = (%c0, %cm3) to (%n, %h9) step (%c1, %h3) init (%c9, %cm3) -> (index, index) {
      %term = arith.muli %i, %j : index
      scf.reduce(%term, %term : index, index) {
      ^bb0(%left: index, %right: index):
        %sum = arith.addi %left, %right : index
        scf.reduce.return %sum : index
      }, {
      ^bb0(%left: index, %right: index):
        %is_less = arith.cmpi slt, %left, %right : index
        %greater = scf.if %is_less -> index {
          scf.yield %right : index
        } else {
          scf.yield %left : index
        }
        scf.reduce.return %greater : index
      }
    }
    func.call @show(%r#0) : (index) -> ()
    func.call @show(%r#1) : (index) -> ()
  }
  func.call @end_line() : () -> ()
  %table = memref.alloca() : memref<3x2xi32>
  scf.forall (%i, %j) = (0, 1) to (%h3, 5) step (1, 2) {
    %column = arith.divui %j, %c2 : index
    %sum = arith.addi %i, %j : index
    %element = arith.index_cast %sum : index to i32
    memref.store %element, %table[%i, %column] : memref<3x2xi32>
  }
  %table_shown = memref.cast %table : memref<3x2xi32> to !grid
  func.call @show_grid(%table_shown) : (!grid) -> ()
  return
}
