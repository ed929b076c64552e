//! Floating-point literals. MLIR reads a decimal one as a double and rounds that to its type.

use lapidary_ir::FloatKind;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

/// The formats that LLVM has too, by their names in MLIR.
pub(crate) const KINDS: [(&str, FloatKind); 6] = [
    ("f32", FloatKind::Single),
    ("f64", FloatKind::Double),
    ("f16", FloatKind::Half),
    ("bf16", FloatKind::BFloat),
    ("f80", FloatKind::X87),
    ("f128", FloatKind::Quad),
];

/// The formats that only MLIR has.
pub(crate) const OTHER_KINDS: [&str; 12] = [
    "tf32",
    "f4E2M1FN",
    "f6E2M3FN",
    "f6E3M2FN",
    "f8E3M4",
    "f8E4M3",
    "f8E4M3B11FNUZ",
    "f8E4M3FN",
    "f8E4M3FNUZ",
    "f8E5M2",
    "f8E5M2FNUZ",
    "f8E8M0FNU",
];

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

/// The encoding of the number of that format that is nearest to `value`.
pub(crate) fn round(value: f64, kind: FloatKind) -> u128 {
    let bits = value.to_bits().into();
    match kind {
        FloatKind::Single => (value as f32).to_bits().into(),
        FloatKind::Double | FloatKind::DoubleDouble => bits,
        FloatKind::Half => convert::<Double, Half>(bits),
        FloatKind::BFloat => convert::<Double, BFloat>(bits),
        FloatKind::X87 => convert::<Double, X87DoubleExtended>(bits),
        FloatKind::Quad => convert::<Double, Quad>(bits),
    }
}

fn widen(bits: u128, kind: FloatKind) -> f64 {
    f64::from_bits(match kind {
        FloatKind::Single => return f32::from_bits(bits as u32).into(),
        FloatKind::Double | FloatKind::DoubleDouble => bits,
        FloatKind::Half => convert::<Half, Double>(bits),
        FloatKind::BFloat => convert::<BFloat, Double>(bits),
        FloatKind::X87 => convert::<X87DoubleExtended, Double>(bits),
        FloatKind::Quad => convert::<Quad, Double>(bits),
    } as u64)
}

/// A literal that reads back as exactly these bits: decimal where there is one.
pub(crate) fn literal(bits: u128, kind: FloatKind) -> String {
    let value = widen(bits, kind);
    let reads_back = |text: &String| text.parse().is_ok_and(|read| round(read, kind) == bits);
    let attempts: [fn(f64) -> String; 3] = [
        |value| format!("{value:.6e}"),
        |value| format!("{:e}", value as f32),
        |value| format!("{value:e}"),
    ];
    let decimal = attempts.iter().map(|attempt| attempt(value)).find(reads_back);
    match decimal.as_ref().filter(|_| value.is_finite()).and_then(|text| text.split_once('e')) {
        Some((digits, exponent)) => {
            let point = if digits.contains('.') { "" } else { ".0" };
            format!("{digits}{point}e{:+03}", exponent.parse().unwrap_or(0))
        }
        None => format!("0x{bits:0width$X}", width = kind.bits() as usize / 4),
    }
}
