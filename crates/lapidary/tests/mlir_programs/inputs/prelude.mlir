
// What follows is appended to every program. It prints with `putchar` alone.

func.func private @putchar(i32) -> i32

func.func private @put(%code: i32) {
  %0 = call @putchar(%code) : (i32) -> i32
  return
}

func.func private @end_line() {
  %newline = arith.constant 10 : i32
  call @put(%newline) : (i32) -> ()
  return
}

func.func private @put_digits(%number: i64) {
  %ten = arith.constant 10 : i64
  %has_more = arith.cmpi uge, %number, %ten : i64
  scf.if %has_more {
    %rest = arith.divui %number, %ten : i64
    func.call @put_digits(%rest) : (i64) -> ()
  }
  %last = arith.remui %number, %ten : i64
  %digit = arith.trunci %last : i64 to i32
  %ascii_zero = arith.constant 48 : i32
  %code = arith.addi %digit, %ascii_zero : i32
  call @put(%code) : (i32) -> ()
  return
}

func.func private @show_i64(%number: i64) attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %is_negative = arith.cmpi slt, %number, %zero : i64
  scf.if %is_negative {
    %minus = arith.constant 45 : i32
    func.call @put(%minus) : (i32) -> ()
  }
  %negated = arith.subi %zero, %number : i64
  %magnitude = arith.select %is_negative, %negated, %number : i64
  call @put_digits(%magnitude) : (i64) -> ()
  %space = arith.constant 32 : i32
  call @put(%space) : (i32) -> ()
  return
}

func.func private @show(%number: index) {
  %wide = arith.index_cast %number : index to i64
  call @show_i64(%wide) : (i64) -> ()
  return
}

func.func private @show_i32(%number: i32) {
  %wide = arith.extsi %number : i32 to i64
  call @show_i64(%wide) : (i64) -> ()
  return
}

func.func private @show_i8(%number: i8) {
  %wide = arith.extsi %number : i8 to i64
  call @show_i64(%wide) : (i64) -> ()
  return
}

func.func private @show_i1(%bit: i1) {
  %wide = arith.extui %bit : i1 to i64
  call @show_i64(%wide) : (i64) -> ()
  return
}

// In thousandths, so that the last bit of a libm does not show. Infinities print as
// +-999999999999, and a NaN as -777.
func.func private @show_f64(%number: f64) attributes {no_inline} {
  %thousand = arith.constant 1000.0 : f64
  %most = arith.constant 999999999999.0 : f64
  %least = arith.negf %most : f64
  %for_nan = arith.constant -777.0 : f64
  %scaled = arith.mulf %number, %thousand : f64
  %capped = arith.minimumf %scaled, %most : f64
  %clamped = arith.maximumf %capped, %least : f64
  %is_nan = arith.cmpf uno, %number, %number : f64
  %finite = arith.select %is_nan, %for_nan, %clamped : f64
  %rounded = math.round %finite : f64
  %whole = arith.fptosi %rounded : f64 to i64
  call @show_i64(%whole) : (i64) -> ()
  return
}

func.func private @show_f32(%number: f32) {
  %wide = arith.extf %number : f32 to f64
  call @show_f64(%wide) : (f64) -> ()
  return
}

func.func private @show_row(%row: memref<?xi32, strided<[?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %row, %c0 : memref<?xi32, strided<[?], offset: ?>>
  scf.for %i = %c0 to %size step %c1 {
    %element = memref.load %row[%i] : memref<?xi32, strided<[?], offset: ?>>
    func.call @show_i32(%element) : (i32) -> ()
  }
  call @end_line() : () -> ()
  return
}

func.func private @show_grid(%grid: memref<?x?xi32, strided<[?, ?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %grid, %c0 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  %columns = memref.dim %grid, %c1 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  scf.for %i = %c0 to %rows step %c1 {
    %row = memref.subview %grid[%i, 0] [1, %columns] [1, 1]
      : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
    func.call @show_row(%row) : (memref<?xi32, strided<[?], offset: ?>>) -> ()
  }
  return
}

// Gives its argument, in a way that no pass of ours should see through.
func.func @hidden(%number: index) -> index attributes {no_inline} {
  return %number : index
}

func.func @main() -> i32 {
  call @run() : () -> ()
  %success = arith.constant 0 : i32
  return %success : i32
}
