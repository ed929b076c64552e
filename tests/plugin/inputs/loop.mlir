func.func @f(%n: index, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%y = %x) -> i32 {
    %z = arith.muli %y, %four : i32
    scf.yield %z : i32
  }
  return %r : i32
}
