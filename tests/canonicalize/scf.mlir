// PASSES: canonicalize

func.func private @use(i32)

// CHECK-LABEL: @decided
// CHECK-NEXT: call @use(%y)
// CHECK-NEXT: return %y
func.func @decided(%x: i32, %y: i32) -> i32 {
  %no = arith.constant false
  %two = arith.constant 2 : index
  %a = scf.if %no -> i32 {
    scf.yield %x : i32
  } else {
    scf.yield %y : i32
  }
  %b = scf.index_switch %two -> i32
  case 2 {
    func.call @use(%a) : (i32) -> ()
    scf.yield %a : i32
  }
  default {
    scf.yield %x : i32
  }
  return %b : i32
}

// CHECK-LABEL: @select
// CHECK-NEXT: arith.select %c, %y, %x
// CHECK-NEXT: return
func.func @select(%c: i1, %x: i32, %y: i32) -> i32 {
  %yes = arith.constant true
  %not = arith.xori %c, %yes : i1
  %r = scf.if %not -> i32 {
    scf.yield %x : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}

// CHECK-LABEL: @neighbours
// CHECK-NEXT: scf.if %c
// CHECK-NEXT: [[SQUARE:%.*]] = arith.muli
// CHECK-NEXT: call @use([[SQUARE]])
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @neighbours(%c: i1, %x: i32) {
  %r = scf.if %c -> i32 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  } else {
    scf.yield %x : i32
  }
  scf.if %c {
    func.call @use(%r) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @nested
// CHECK: [[BOTH:%.*]] = arith.select %c, %d,
// CHECK-NEXT: scf.if [[BOTH]]
// CHECK-NOT: scf.if
func.func @nested(%c: i1, %d: i1, %x: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %inner = scf.if %d -> i32 {
      %square = arith.muli %x, %x : i32
      scf.yield %square : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %inner : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: @never_and_once
// CHECK-NEXT: [[SQUARE:%.*]] = arith.muli %x, %x
// CHECK-NEXT: return [[SQUARE]]
func.func @never_and_once(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %a = scf.for %i = %n to %n step %four iter_args(%v = %x) -> i32 {
    %twice = arith.addi %v, %v : i32
    scf.yield %twice : i32
  }
  %b = scf.for %i = %zero to %four step %four iter_args(%v = %a) -> i32 {
    %square = arith.muli %v, %v : i32
    scf.yield %square : i32
  }
  return %b : i32
}

// One value never changes, and one only feeds itself.
// CHECK-LABEL: @carried
// CHECK: iter_args(%sum = %x) -> (i32)
// CHECK-NEXT: arith.addi %sum, %y
// CHECK-NEXT: scf.yield
func.func @carried(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %eight = arith.constant 8 : index
  %r:3 = scf.for %i = %zero to %eight step %one iter_args(%sum = %x, %same = %y, %idle = %x) -> (i32, i32, i32) {
    %next = arith.addi %sum, %same : i32
    %wasted = arith.muli %idle, %idle : i32
    scf.yield %next, %same, %wasted : i32, i32, i32
  }
  return %r#0 : i32
}

// The loop may not run, so its result is not what it yields.
// CHECK-LABEL: @may_not_run
// CHECK: [[RESULT:%.*]] = affine.for
// CHECK: return [[RESULT]]
func.func @may_not_run(%x: i32, %y: i32, %n: index) -> i32 {
  %r = affine.for %i = 0 to %n iter_args(%v = %x) -> i32 {
    affine.yield %y : i32
  }
  return %r : i32
}

// The first never enters its body, and the second does nothing.
// CHECK-LABEL: @whiles
// CHECK-NEXT: call @use(%x)
// CHECK-NEXT: return %x
func.func @whiles(%x: i32, %y: i32) -> i32 {
  %no = arith.constant false
  %r = scf.while (%v = %x) : (i32) -> i32 {
    func.call @use(%v) : (i32) -> ()
    scf.condition(%no) %v : i32
  } do {
  ^bb0(%v: i32):
    scf.yield %y : i32
  }
  %unused = scf.while (%v = %x) : (i32) -> i32 {
    %go = arith.cmpi slt, %v, %y : i32
    scf.condition(%go) %v : i32
  } do {
  ^bb0(%v: i32):
    %next = arith.addi %v, %v : i32
    scf.yield %next : i32
  }
  return %r : i32
}
