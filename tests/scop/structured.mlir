// PASSES: scop(simplify,forward-optree,delicm,simplify,plan,codegen),sroa,canonicalize

// CHECK-LABEL: @product(
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: scf.if
// CHECK: scf.for
// CHECK: } else {
// CHECK: affine.for
// CHECK: {polyhedral.fallback}
func.func @product(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : memref<?x?xi32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %total = affine.for %k = 0 to %n iter_args(%sum = %zero) -> (i32) {
        %x = affine.load %a[%i, %k] : memref<?x?xi32>
        %y = affine.load %b[%k, %j] : memref<?x?xi32>
        %product = arith.muli %x, %y : i32
        %next = arith.addi %sum, %product : i32
        affine.yield %next : i32
      }
      affine.store %total, %c[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// Two nests are one region, and the sum leaves through the `scf.if`.
// CHECK-LABEL: @sweep(
// CHECK: %[[SUM:.*]] = scf.if
// CHECK-COUNT-2: {polyhedral.fallback}
// CHECK: return %[[SUM]]
func.func @sweep(%a: memref<?x?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  scf.for %j = %c0 to %n step %c2 {
    scf.for %i = %c1 to %n step %c1 {
      %above = arith.subi %i, %c1 : index
      %x = memref.load %a[%above, %j] : memref<?x?xi32>
      %is_there = arith.cmpi ne, %x, %zero : i32
      %y = scf.if %is_there -> (i32) {
        %own = memref.load %a[%i, %j] : memref<?x?xi32>
        %rest = arith.remui %own, %x : i32
        scf.yield %rest : i32
      } else {
        %row = arith.index_cast %i : index to i32
        scf.yield %row : i32
      }
      memref.store %y, %a[%i, %j] : memref<?x?xi32>
    }
  }
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %zero) -> (i32) {
    %row = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> (i32) {
      %x = memref.load %a[%i, %j] : memref<?x?xi32>
      %scaled = arith.muli %inner, %factor : i32
      %next = arith.addi %scaled, %x : i32
      scf.yield %next : i32
    }
    scf.yield %row : i32
  }
  return %hash : i32
}

// CHECK-LABEL: @strided(
// CHECK-NOT: scf.if
// CHECK: return
func.func @strided(%a: memref<8x8xi32, strided<[?, ?]>>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %x, %a[%j, %i] : memref<8x8xi32, strided<[?, ?]>>
    }
  }
  return
}

// CHECK-LABEL: @main(
func.func @main() -> i32 {
  %n = arith.constant 11 : index
  %a = memref.alloc(%n, %n) : memref<?x?xi32>
  %c = memref.alloc(%n, %n) : memref<?x?xi32>
  affine.for %i = 0 to 11 {
    affine.for %j = 0 to 11 {
      %number = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3) mod 13)>(%i, %j)
      %x = arith.index_cast %number : index to i32
      affine.store %x, %a[%i, %j] : memref<?x?xi32>
      affine.if affine_set<(i, j) : (j - i - 1 >= 0)>(%i, %j) {
        affine.store %x, %c[%i, %j] : memref<?x?xi32>
      }
    }
  }
  call @product(%a, %a, %c) : (memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()
  call @product(%a, %c, %c) : (memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()
  %hash = call @sweep(%c, %n) : (memref<?x?xi32>, index) -> i32
  %prime = arith.constant 251 : i32
  %status = arith.remui %hash, %prime : i32
  return %status : i32
}
