func.func @sum(%a: i8, %b: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %same = "safe.add"(%a, %zero) : (i8, i8) -> i8
  %first = "safe.add"(%same, %b) : (i8, i8) -> i8
  %again = "safe.add"(%b, %a) : (i8, i8) -> i8
  %unused = "safe.add"(%a, %a) : (i8, i8) -> i8
  return %first, %again : i8, i8
}
