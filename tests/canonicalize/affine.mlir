// PASSES: canonicalize

func.func private @use(index)

// CHECK-LABEL: @composed
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load %m[%i * 2 + symbol(%n) + 6]
func.func @composed(%m: memref<?xindex>, %n: index) {
  %three = arith.constant 3 : index
  affine.for %i = 0 to %n {
    %a = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%three]
    %b = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%a)[%n]
    %v = affine.load %m[%b] : memref<?xindex>
    func.call @use(%v) : (index) -> ()
  }
  return
}

// Every tile of the first loop is whole. The last of the second is not.
// CHECK-LABEL: @tiles
// CHECK: [[FOUR:%.*]] = arith.constant 4
// CHECK: call @use([[FOUR]])
// CHECK: affine.min
func.func @tiles() {
  affine.for %i = 0 to 64 step 4 {
    %size = affine.min affine_map<(d0) -> (4, 64 - d0)>(%i)
    func.call @use(%size) : (index) -> ()
  }
  affine.for %i = 0 to 63 step 4 {
    %size = affine.min affine_map<(d0) -> (4, 63 - d0)>(%i)
    func.call @use(%size) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @divisions
// CHECK: call @use(%i)
// CHECK-NEXT: call @use(%j)
// CHECK-NEXT: affine.apply {{.*}} mod 7
func.func @divisions() {
  affine.for %i = 0 to 10 {
    affine.for %j = 0 to 8 {
      %flat = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1)>(%i, %j)
      %row = affine.apply affine_map<(d0) -> (d0 floordiv 8)>(%flat)
      func.call @use(%row) : (index) -> ()
      %column = affine.apply affine_map<(d0) -> (d0 mod 8)>(%flat)
      func.call @use(%column) : (index) -> ()
      %other = affine.apply affine_map<(d0) -> (d0 mod 7)>(%j)
      func.call @use(%other) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @conditions
// CHECK-NEXT: affine.for
// CHECK-NEXT: call @use
// CHECK-NEXT: affine.if
// CHECK-NOT: affine.if
func.func @conditions() {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (7 - d0 >= 0)>(%i) {
      func.call @use(%i) : (index) -> ()
    }
    affine.if affine_set<(d0) : (d0 - 7 >= 0)>(%i) {
      func.call @use(%i) : (index) -> ()
    }
    affine.if affine_set<(d0) : (d0 - 8 >= 0)>(%i) {
      func.call @use(%i) : (index) -> ()
    }
  }
  return
}

// In a merged conditional the first result would be a load in a region, which is no symbol.
// CHECK-LABEL: @symbols_stay_symbols
// CHECK-COUNT-2: scf.if
func.func @symbols_stay_symbols(%c: i1, %m: memref<index>, %n: index) {
  %bound = scf.if %c -> index {
    %loaded = memref.load %m[] : memref<index>
    scf.yield %loaded : index
  } else {
    scf.yield %n : index
  }
  scf.if %c {
    affine.for %i = 0 to %bound {
      func.call @use(%i) : (index) -> ()
    }
  }
  return
}

// MLIR reads two results of one op as subscripts only in the generic form.
// CHECK-LABEL: @results_as_subscripts
// CHECK: "affine.load"(%m, %parts#0, %parts#1)
func.func @results_as_subscripts(%m: memref<4x5xf32>, %n: index) -> f32 {
  %parts:2 = affine.delinearize_index %n into (4, 4) : index, index
  %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%parts#1)
  %v = affine.load %m[%parts#0, %next] : memref<4x5xf32>
  return %v : f32
}
