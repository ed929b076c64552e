// PASSES: scalarize-arguments

// CHECK: func.func private @three(%[[Y:.*]]: f32 {my.note}) -> f32
// CHECK-NEXT: return %[[Y]] : f32
func.func private @three(%x: i32, %y: f32 {my.note}, %m: memref<4xf32>) -> (i32, f32, i32) {
  return %x, %y, %x : i32, f32, i32
}

// CHECK: func.func private @wrapped(%{{.*}}: i32)
func.func private @wrapped(%x: i32) attributes {llvm.emit_c_interface} {
  return
}

// CHECK: func.func private @taken(%{{.*}}: i32)
func.func private @taken(%x: i32) {
  return
}

// CHECK: func.func @main
// CHECK: %[[R:.*]] = func.call @three(%{{.*}}) : (f32) -> f32
// CHECK-NEXT: scf.yield %[[R]]
func.func @main(%x: i32, %y: f32, %m: memref<4xf32>) -> (f32, (i32) -> ()) {
  %inner = scf.execute_region -> f32 {
    %r:3 = func.call @three(%x, %y, %m) : (i32, f32, memref<4xf32>) -> (i32, f32, i32)
    scf.yield %r#1 : f32
  }
  call @wrapped(%x) : (i32) -> ()
  call @taken(%x) : (i32) -> ()
  %f = constant @taken : (i32) -> ()
  return %inner, %f : f32, (i32) -> ()
}
