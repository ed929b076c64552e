// Every floating-point op of math, inside and outside its domain.

memref.global @inputs : memref<9xf64> = dense<[-2.5, -0.75, 0.0, 0.25, 1.0, 3.5, 1.0e-310, 0x7FF0000000000000, 0x7FF8000000000000]>

func.func @of_double(%x: f64) {
  %absf = math.absf %x : f64
  func.call @show_f64(%absf) : (f64) -> ()
  %acos = math.acos %x : f64
  func.call @show_f64(%acos) : (f64) -> ()
  %acosh = math.acosh %x : f64
  func.call @show_f64(%acosh) : (f64) -> ()
  %asin = math.asin %x : f64
  func.call @show_f64(%asin) : (f64) -> ()
  %asinh = math.asinh %x : f64
  func.call @show_f64(%asinh) : (f64) -> ()
  %atan = math.atan %x : f64
  func.call @show_f64(%atan) : (f64) -> ()
  %atanh = math.atanh %x : f64
  func.call @show_f64(%atanh) : (f64) -> ()
  %cbrt = math.cbrt %x : f64
  func.call @show_f64(%cbrt) : (f64) -> ()
  %ceil = math.ceil %x : f64
  func.call @show_f64(%ceil) : (f64) -> ()
  %cos = math.cos %x : f64
  func.call @show_f64(%cos) : (f64) -> ()
  %cosh = math.cosh %x : f64
  func.call @show_f64(%cosh) : (f64) -> ()
  %erf = math.erf %x : f64
  func.call @show_f64(%erf) : (f64) -> ()
  %erfc = math.erfc %x : f64
  func.call @show_f64(%erfc) : (f64) -> ()
  %exp = math.exp %x : f64
  func.call @show_f64(%exp) : (f64) -> ()
  %exp2 = math.exp2 %x : f64
  func.call @show_f64(%exp2) : (f64) -> ()
  %expm1 = math.expm1 %x : f64
  func.call @show_f64(%expm1) : (f64) -> ()
  %floor = math.floor %x : f64
  func.call @show_f64(%floor) : (f64) -> ()
  %log = math.log %x : f64
  func.call @show_f64(%log) : (f64) -> ()
  %log10 = math.log10 %x : f64
  func.call @show_f64(%log10) : (f64) -> ()
  %log1p = math.log1p %x : f64
  func.call @show_f64(%log1p) : (f64) -> ()
  %log2 = math.log2 %x : f64
  func.call @show_f64(%log2) : (f64) -> ()
  %round = math.round %x : f64
  func.call @show_f64(%round) : (f64) -> ()
  %roundeven = math.roundeven %x : f64
  func.call @show_f64(%roundeven) : (f64) -> ()
  %rsqrt = math.rsqrt %x : f64
  func.call @show_f64(%rsqrt) : (f64) -> ()
  %sin = math.sin %x : f64
  func.call @show_f64(%sin) : (f64) -> ()
  %sinh = math.sinh %x : f64
  func.call @show_f64(%sinh) : (f64) -> ()
  %sqrt = math.sqrt %x : f64
  func.call @show_f64(%sqrt) : (f64) -> ()
  %tan = math.tan %x : f64
  func.call @show_f64(%tan) : (f64) -> ()
  %tanh = math.tanh %x : f64
  func.call @show_f64(%tanh) : (f64) -> ()
  %trunc = math.trunc %x : f64
  func.call @show_f64(%trunc) : (f64) -> ()
  func.call @end_line() : () -> ()
  %isfinite = math.isfinite %x : f64
  func.call @show_i1(%isfinite) : (i1) -> ()
  %isnan = math.isnan %x : f64
  func.call @show_i1(%isnan) : (i1) -> ()
  %y = arith.constant -1.5 : f64
  %n = arith.constant -3 : i32
  %sine, %cosine = math.sincos %x : f64
  %angle = math.atan2 %x, %y : f64
  %power = math.powf %x, %y : f64
  %integer_power = math.fpowi %x, %n : f64, i32
  %signed = math.copysign %x, %y : f64
  %fused = math.fma %x, %y, %y : f64
  %remainder = arith.remf %x, %y : f64
  func.call @show_f64(%sine) : (f64) -> ()
  func.call @show_f64(%cosine) : (f64) -> ()
  func.call @show_f64(%angle) : (f64) -> ()
  func.call @show_f64(%power) : (f64) -> ()
  func.call @show_f64(%integer_power) : (f64) -> ()
  func.call @show_f64(%signed) : (f64) -> ()
  func.call @show_f64(%fused) : (f64) -> ()
  func.call @show_f64(%remainder) : (f64) -> ()
  func.call @end_line() : () -> ()
  return
}

func.func @run() {
  %inputs = memref.get_global @inputs : memref<9xf64>
  affine.for %i = 0 to 9 {
    %x = affine.load %inputs[%i] : memref<9xf64>
    func.call @of_double(%x) : (f64) -> ()
  }
  %doubles = affine.vector_load %inputs[1] : memref<9xf64>, vector<4xf64>
  %singles = arith.truncf %doubles : vector<4xf64> to vector<4xf32>
  %errors = math.erf %singles : vector<4xf32>
  %powers = math.exp %errors : vector<4xf32>
  %lanes = memref.alloca() : memref<4xf32>
  affine.vector_store %powers, %lanes[0] : memref<4xf32>, vector<4xf32>
  affine.for %i = 0 to 4 {
    %lane = affine.load %lanes[%i] : memref<4xf32>
    %half = arith.truncf %lane : f32 to f16
    %half_root = math.cbrt %half : f16
    %root = arith.extf %half_root : f16 to f32
    func.call @show_f32(%lane) : (f32) -> ()
    func.call @show_f32(%root) : (f32) -> ()
  }
  func.call @end_line() : () -> ()
  return
}
