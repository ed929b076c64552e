// mod, floordiv and ceildiv on both sides of zero, by constants and by symbols.

func.func @run() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %cm9 = arith.constant -9 : index
  %h5 = func.call @hidden(%c5) : (index) -> index
  %hm9 = func.call @hidden(%cm9) : (index) -> index
  affine.for %i = -9 to 10 {
    %a = affine.apply affine_map<(d) -> (d mod 3)>(%i)
    %b = affine.apply affine_map<(d) -> (d floordiv 3)>(%i)
    %c = affine.apply affine_map<(d) -> (d ceildiv 3)>(%i)
    %d = affine.apply affine_map<(d) -> (d mod 4)>(%i)
    %e = affine.apply affine_map<(d) -> (d floordiv 4)>(%i)
    %f = affine.apply affine_map<(d) -> (d ceildiv 4)>(%i)
    %g = affine.apply affine_map<(d)[s] -> (d mod s)>(%i)[%h5]
    %h = affine.apply affine_map<(d)[s] -> (d floordiv s)>(%i)[%h5]
    %j = affine.apply affine_map<(d)[s] -> (d ceildiv s)>(%i)[%h5]
    %k = affine.apply affine_map<(d)[s] -> ((d * 7 - s) floordiv 2 mod 5 + d ceildiv 1)>(%i)[%hm9]
    %least = affine.min affine_map<(d)[s] -> (d, -d, s + 7)>(%i)[%hm9]
    %most = affine.max affine_map<(d)[s] -> (d * 2, s, 3 - d)>(%i)[%h5]
    func.call @show(%a) : (index) -> ()
    func.call @show(%b) : (index) -> ()
    func.call @show(%c) : (index) -> ()
    func.call @show(%d) : (index) -> ()
    func.call @show(%e) : (index) -> ()
    func.call @show(%f) : (index) -> ()
    func.call @show(%g) : (index) -> ()
    func.call @show(%h) : (index) -> ()
    func.call @show(%j) : (index) -> ()
    func.call @show(%k) : (index) -> ()
    func.call @show(%least) : (index) -> ()
    func.call @show(%most) : (index) -> ()
    %digits:3 = affine.delinearize_index %i into (2, 3) : index, index, index
    %bounded:2 = affine.delinearize_index %i into (100, %h5) : index, index
    %again = affine.linearize_index [%digits#0, %digits#1, %digits#2] by (2, 3) : index
    %mixed = affine.linearize_index [%i, %a, %g] by (%h5, 3, %h5) : index
    func.call @show(%digits#0) : (index) -> ()
    func.call @show(%digits#1) : (index) -> ()
    func.call @show(%digits#2) : (index) -> ()
    func.call @show(%bounded#0) : (index) -> ()
    func.call @show(%bounded#1) : (index) -> ()
    func.call @show(%again) : (index) -> ()
    func.call @show(%mixed) : (index) -> ()
    func.call @end_line() : () -> ()
  }
  return
}
