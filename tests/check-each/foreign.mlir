// Values and ops of a dialect that we do not know are passed on and compared.
// RUN: lapidary opt %s --passes=instcombine --check-each --disable-output 2>&1 | FileCheck %s
// CHECK: check-each: judged 1 of 1

func.func @f(%handle: !other.handle, %x: i32) -> !other.handle {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %next = "other.step"(%handle, %same) : (!other.handle, i32) -> !other.handle
  return %next : !other.handle
}
