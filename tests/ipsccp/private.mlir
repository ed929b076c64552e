// PASSES: ipsccp

// CHECK-LABEL: func.func private @pair
// CHECK: %[[SIX:.*]] = arith.constant 6 : i32
// CHECK: return %[[SIX]], %{{.*}} : i32, f32
func.func private @pair(%x: i32, %y: f32) -> (i32, f32) {
  %twice = arith.addi %x, %x : i32
  return %twice, %y : i32, f32
}

// CHECK-LABEL: func.func private @named_by_attribute
// CHECK-NEXT: arith.addi
func.func private @named_by_attribute(%x: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  return %twice : i32
}

// An op that we do not know may return anything.
func.func private @leaves_oddly(%flag: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.cond_br %flag, ^plain, ^odd
^plain:
  return %one : i32
^odd:
  "other.return"() : () -> ()
}

// CHECK-LABEL: func.func @main
// CHECK: %[[ODD:.*]] = {{.*}}call @leaves_oddly
// CHECK: return %{{c6.*|[0-9]+}}, %{{.*}}#1, %[[ODD]]
func.func @main(%y: f32, %flag: i1) -> (i32, f32, i32) {
  %three = arith.constant 3 : i32
  %r:2 = call @pair(%three, %y) : (i32, f32) -> (i32, f32)
  %s = call @named_by_attribute(%three) : (i32) -> i32
  "other.launch"() {kernel = @named_by_attribute} : () -> ()
  %odd = call @leaves_oddly(%flag) : (i1) -> i32
  return %r#0, %r#1, %odd : i32, f32, i32
}
