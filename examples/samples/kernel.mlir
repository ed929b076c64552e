// The sum of i * step, for i below count.
func.func @sum(%count: index, %step: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = scf.for %i = %zero to %count step %one iter_args(%sum = %zero) -> index {
    %term = arith.muli %i, %step : index
    %next = arith.addi %sum, %term : index
    scf.yield %next : index
  }
  return %total : index
}
