// Loops with several bounds, empty loops, carried values, conditions and parallel reductions.

#diagonal = affine_set<(i, j)[n] : (i - j == 0, n - i - 2 >= 0)>
#even = affine_set<(i) : (i mod 2 == 0)>

func.func @sum(%from: index, %to: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = affine.for %i = max affine_map<()[a] -> (a, -4)>()[%from]
      to min affine_map<()[b] -> (b, 20, b * 2)>()[%to] step 3
      iter_args(%total = %c0, %count = %c0) -> (index, index) {
    %new_total = arith.addi %total, %i : index
    %new_count = arith.addi %count, %c1 : index
    affine.yield %new_total, %new_count : index, index
  }
  return %r#0, %r#1 : index, index
}

func.func @reductions(%n: index) {
  %r:7 = affine.parallel (%i, %j) = (0, max(1, symbol(%n) - 3)) to (min(symbol(%n), 4), 6) step (1, 2)
      reduce ("addi", "muli", "andi", "ori", "addf", "maximumf", "minimumf")
      -> (i32, i32, i32, i32, f32, f32, f32) {
    %sum = affine.apply affine_map<(i, j) -> (i * 2 + j)>(%i, %j)
    %int = arith.index_cast %sum : index to i32
    %float = arith.sitofp %int : i32 to f32
    affine.yield %int, %int, %int, %int, %float, %float, %float : i32, i32, i32, i32, f32, f32, f32
  }
  func.call @show_i32(%r#0) : (i32) -> ()
  func.call @show_i32(%r#1) : (i32) -> ()
  func.call @show_i32(%r#2) : (i32) -> ()
  func.call @show_i32(%r#3) : (i32) -> ()
  func.call @show_f32(%r#4) : (f32) -> ()
  func.call @show_f32(%r#5) : (f32) -> ()
  func.call @show_f32(%r#6) : (f32) -> ()
  func.call @end_line() : () -> ()
  return
}

func.func @run() {
  %c4 = arith.constant 4 : index
  %c100 = arith.constant 100 : index
  %h4 = func.call @hidden(%c4) : (index) -> index
  affine.for %from = -7 to 8 step 5 {
    affine.for %to = -3 to 30 step 7 {
      %r:2 = func.call @sum(%from, %to) : (index, index) -> (index, index)
      func.call @show(%r#0) : (index) -> ()
      func.call @show(%r#1) : (index) -> ()
    }
    func.call @end_line() : () -> ()
  }
  affine.for %never = 5 to 5 {
    func.call @show(%never) : (index) -> ()
  }
  affine.for %i = 0 to %h4 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %chosen = affine.if #diagonal(%i, %j)[%h4] -> index {
        affine.yield %c100 : index
      } else {
        affine.if #even(%j) {
          func.call @show(%i) : (index) -> ()
        }
        affine.yield %j : index
      }
      func.call @show(%chosen) : (index) -> ()
    }
    func.call @end_line() : () -> ()
  }
  affine.for %n = 0 to 9 step 2 {
    func.call @reductions(%n) : (index) -> ()
  }
  return
}
