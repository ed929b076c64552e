// An op that we do not know may run its regions at any time, or isolate them, or order them freely.
// PASSES: canonicalize,cse
// PASSES: sroa,sccp,dce
// PASSES: default<O2>
// PASSES: control-flow-sink<duplicate>,sink-operand-defs

// CHECK-LABEL: @may_write
// CHECK: memref.store
// CHECK: "other.region"
// CHECK: memref.store
// CHECK: memref.load
func.func @may_write(%x: i32, %y: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  "other.region"() ({
    memref.store %y, %slot[] : memref<i32>
    "other.end"() : () -> ()
  }) : () -> ()
  %r = memref.load %slot[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: @may_be_isolated
// CHECK: "other.region"
// CHECK: [[SEVEN:%.*]] = arith.constant 7
// CHECK: "other.end"([[SEVEN]])
func.func @may_be_isolated() -> (i32, i32) {
  %outer = arith.constant 7 : i32
  %r = "other.region"() ({
    %inner = arith.constant 7 : i32
    "other.end"(%inner) : (i32) -> ()
  }) : () -> i32
  return %outer, %r : i32, i32
}

// CHECK-LABEL: @yields_are_not_results
// CHECK: [[RESULT:%.*]] = "other.region"
// CHECK: ^bb0(%v: i32)
// CHECK: arith.muli %v, %v
// CHECK: return [[RESULT]]
func.func @yields_are_not_results(%x: i32) -> i32 {
  %r = "other.region"(%x) ({
  ^bb0(%v: i32):
    %square = arith.muli %v, %v : i32
    "other.end"(%square) : (i32) -> ()
  }) : (i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @graph
// CHECK: %next = arith.addi %state, %x
// CHECK-NEXT: %state = "other.register"(%next)
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.load
func.func @graph(%x: i32, %m: memref<i32>) {
  "other.graph"() ({
    %next = arith.addi %state, %x : i32
    %state = "other.register"(%next) : (i32) -> i32
    memref.store %x, %m[] : memref<i32>
    memref.store %next, %m[] : memref<i32>
    %seen = memref.load %m[] : memref<i32>
    "other.output"(%seen) : (i32) -> ()
  }) : () -> ()
  return
}

// Its branches cannot be made to pass what the slot holds.
// CHECK-LABEL: @branches
// CHECK: memref.alloca
// CHECK: "other.branch"
// CHECK: memref.load
func.func @branches(%c: i1, %x: i32, %y: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  cf.cond_br %c, ^other, ^join
^other:
  memref.store %y, %slot[] : memref<i32>
  "other.branch"()[^join] : () -> ()
^join:
  %r = memref.load %slot[] : memref<i32>
  return %r : i32
}
