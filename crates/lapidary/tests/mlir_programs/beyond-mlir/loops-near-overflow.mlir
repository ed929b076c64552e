// A loop ends when its counter would pass the bound, even if it would also pass its type's end.
// MLIR's own lowering wraps around instead.

memref.global @edges : memref<8xi8> = dense<[-128, -127, -3, -1, 0, 1, 126, 127]>
memref.global @steps : memref<5xi8> = dense<[1, 2, 5, 100, 127]>

func.func @check(%lower: i8, %upper: i8, %step: i8) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %wide_step = arith.extui %step : i8 to i32
  %signed = scf.for %i = %lower to %upper step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %from = arith.extsi %lower : i8 to i32
  %to = arith.extsi %upper : i8 to i32
  call @check_count(%signed, %from, %to, %wide_step) : (i32, i32, i32, i32) -> ()
  %unsigned = scf.for unsigned %i = %lower to %upper step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %unsigned_from = arith.extui %lower : i8 to i32
  %unsigned_to = arith.extui %upper : i8 to i32
  call @check_count(%unsigned, %unsigned_from, %unsigned_to, %wide_step) : (i32, i32, i32, i32) -> ()
  return
}

func.func private @check_count(%count: i32, %from: i32, %to: i32, %step: i32) {
  %zero = arith.constant 0 : i32
  %distance = arith.subi %to, %from : i32
  %quotient = arith.ceildivsi %distance, %step : i32
  %expected = arith.maxsi %quotient, %zero : i32
  %is_right = arith.cmpi eq, %count, %expected : i32
  cf.assert %is_right, "wrong number of iterations"
  return
}

func.func @run() {
  %edges = memref.get_global @edges : memref<8xi8>
  %steps = memref.get_global @steps : memref<5xi8>
  affine.parallel (%i, %j, %k) = (0, 0, 0) to (8, 8, 5) {
    %lower = affine.load %edges[%i] : memref<8xi8>
    %upper = affine.load %edges[%j] : memref<8xi8>
    %step = affine.load %steps[%k] : memref<5xi8>
    func.call @check(%lower, %upper, %step) : (i8, i8, i8) -> ()
  }
  affine.for %i = 9223372036854775800 to 9223372036854775807 step 5 {
    func.call @show(%i) : (index) -> ()
  }
  func.call @end_line() : () -> ()
  // OUTPUT: 9223372036854775800 9223372036854775805
  %least = arith.constant -9223372036854775808 : index
  %hidden = call @hidden(%least) : (index) -> index
  %up = affine.apply affine_map<()[s] -> (s ceildiv 3)>()[%hidden]
  %down = affine.apply affine_map<()[s] -> (s floordiv 3)>()[%hidden]
  func.call @show(%up) : (index) -> ()
  func.call @show(%down) : (index) -> ()
  func.call @end_line() : () -> ()
  // OUTPUT: -3074457345618258602 -3074457345618258603
  return
}
