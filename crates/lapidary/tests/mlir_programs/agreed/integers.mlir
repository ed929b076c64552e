// Rounded divisions, extended products, powers and casts, on all pairs of some edge values.

memref.global @edges : memref<9xi8> = dense<[-127, -7, -2, -1, 1, 2, 3, 7, 127]>

func.func @run() {
  %edges = memref.get_global @edges : memref<9xi8>
  affine.for %i = 0 to 9 {
    %a = affine.load %edges[%i] : memref<9xi8>
    affine.for %j = 0 to 9 {
      %b = affine.load %edges[%j] : memref<9xi8>
      %down = arith.floordivsi %a, %b : i8
      %up = arith.ceildivsi %a, %b : i8
      %unsigned_up = arith.ceildivui %a, %b : i8
      %sum, %carry = arith.addui_extended %a, %b : i8, i1
      %signed:2 = arith.mulsi_extended %a, %b : i8
      %unsigned:2 = arith.mului_extended %a, %b : i8
      %power = math.ipowi %a, %b : i8
      func.call @show_i8(%down) : (i8) -> ()
      func.call @show_i8(%up) : (i8) -> ()
      func.call @show_i8(%unsigned_up) : (i8) -> ()
      func.call @show_i8(%sum) : (i8) -> ()
      func.call @show_i8(%signed#0) : (i8) -> ()
      func.call @show_i8(%signed#1) : (i8) -> ()
      func.call @show_i8(%unsigned#1) : (i8) -> ()
      func.call @show_i8(%power) : (i8) -> ()
      func.call @show_i1(%carry) : (i1) -> ()
      func.call @end_line() : () -> ()
    }
    %as_signed = arith.index_cast %a : i8 to index
    %as_unsigned = arith.index_castui %a : i8 to index
    %huge = arith.index_cast %as_signed : index to i128
    %square = arith.muli %huge, %huge : i128
    %back = arith.index_cast %square : i128 to index
    %low, %high = arith.mului_extended %as_signed, %as_signed : index
    func.call @show(%as_signed) : (index) -> ()
    func.call @show(%as_unsigned) : (index) -> ()
    func.call @show(%back) : (index) -> ()
    func.call @show(%high) : (index) -> ()
    %magnitude = math.absi %a : i8
    %leading = math.ctlz %a : i8
    %trailing = math.cttz %a : i8
    %ones = math.ctpop %a : i8
    func.call @show_i8(%magnitude) : (i8) -> ()
    func.call @show_i8(%leading) : (i8) -> ()
    func.call @show_i8(%trailing) : (i8) -> ()
    func.call @show_i8(%ones) : (i8) -> ()
    func.call @end_line() : () -> ()
  }
  return
}
