// PASSES: convert-scf-to-cf

// CHECK-LABEL: @unit_step
// CHECK: cf.cond_br %{{[^,]*}}, ^[[BODY:bb[0-9]+]]
// CHECK: ^[[BODY]](%[[I:.*]]: index):
// CHECK: %[[NEXT:.*]] = arith.addi %[[I]], %{{.*}} overflow<nsw>
// CHECK: %[[AGAIN:.*]] = arith.cmpi slt, %[[NEXT]]
// CHECK: cf.cond_br %[[AGAIN]], ^[[BODY]](%[[NEXT]] : index)
func.func @unit_step(%from: index, %to: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %from to %to step %c1 {
  }
  return
}

// CHECK-LABEL: @may_overflow
// CHECK: %[[CLAMPED:.*]] = arith.maxui
// CHECK: %[[LIMIT:.*]] = arith.subi %[[CLAMPED]]
// CHECK: ^bb1(%[[I:.*]]: i8):
// CHECK: arith.addi %[[I]], %{{.*}} overflow<nuw>
// CHECK: arith.cmpi ult, %[[I]], %[[LIMIT]]
func.func @may_overflow(%from: i8, %to: i8, %step: i8) {
  scf.for unsigned %i = %from to %to step %step : i8 {
  }
  return
}

// CHECK-LABEL: @known_to_run
// CHECK-NOT: arith.cmpi
// CHECK: cf.br
func.func @known_to_run() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c0 to %c10 step %c3 {
  }
  return
}

// CHECK-LABEL: @one_block_only
// CHECK: affine.for
// CHECK-NEXT: scf.if
func.func @one_block_only(%condition: i1) {
  affine.for %i = 0 to 4 {
    scf.if %condition {
    }
  }
  return
}
