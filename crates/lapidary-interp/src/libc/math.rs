//! `<math.h>`, and LLVM's intrinsics of the same names.

use lapidary_ir::{Flags, Int, Opcode, Traits, Type};

use super::{Entry, entry};
use crate::datum::{Datum, Doubt};
use crate::machine::{Call, Machine, PureOp, Reply};
use crate::stop::{Step, malformed};

pub(super) fn lookup(name: &str) -> Option<Entry> {
    match name {
        "abs" | "labs" | "llabs" => entry("ii", |machine, call| {
            let ty = call.arg_types[0];
            if call.result_type() != ty {
                return Err(malformed());
            }
            let op = PureOp { flags: Flags::NSW, ..PureOp::plain(Opcode::ABS, ty) };
            machine.compute(op, &call.args[..1], &|_| ty).map(Reply::of)
        }),
        "frexp" | "frexpf" => entry("ffp", |machine, call| {
            let (fraction, exponent) = libm::frexp(machine.float_arg(call, 0)?);
            let place = machine.pointer_arg(call, 1)?;
            machine.store(place, Type::I32, &Int::from_signed(32, exponent.into()).into())?;
            machine.float_of(call.result_type(), fraction).map(Reply::of)
        }),
        "modf" | "modff" => entry("ffp", |machine, call| {
            let ((fraction, whole), ty) =
                (libm::modf(machine.float_arg(call, 0)?), call.arg_types[0]);
            let place = machine.pointer_arg(call, 1)?;
            machine.store(place, ty, &machine.float_of(ty, whole)?)?;
            machine.float_of(call.result_type(), fraction).map(Reply::of)
        }),
        _ => None,
    }
}

/// The functions that no op stands for. The second argument is zero where there is none.
fn other_function(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "hypot" => libm::hypot,
        "fdim" => libm::fdim,
        "remainder" => libm::remainder,
        "ldexp" | "scalbn" => |x, exponent| libm::scalbn(x, exponent as i32),
        "exp10" => |x, _| libm::exp10(x),
        "tgamma" => |x, _| libm::tgamma(x),
        "lgamma" => |x, _| libm::lgamma(x),
        _ => return None,
    })
}

impl Machine<'_> {
    pub(super) fn float_arg(&mut self, call: &Call, index: usize) -> Step<f64> {
        let bits = self.int_arg(call, index)?;
        self.cx
            .float_kind(call.arg_types[index])
            .and_then(|kind| kind.to_f64(bits))
            .ok_or_else(malformed)
    }

    pub(super) fn float_of(&self, ty: Type, number: f64) -> Step<Datum> {
        let bits = self.cx.float_kind(ty).and_then(|kind| kind.nearest_to(number));
        bits.map(Datum::from).ok_or_else(malformed)
    }

    /// The op that computes a function, and the number of its operands.
    fn math_op(&self, name: &str) -> Option<(Opcode, usize)> {
        let registry = self.cx.registry();
        Some(match name {
            "pow" => (Opcode::MATH_POWF, 2),
            "atan2" => (Opcode::MATH_ATAN2, 2),
            "fmod" => (Opcode::FREM, 2),
            "fmin" | "minimumnum" => (Opcode::MINNUM, 2),
            "fmax" | "maximumnum" => (Opcode::MAXNUM, 2),
            "rint" | "nearbyint" => (Opcode::ROUNDEVEN, 1),
            "fabs" | "copysign" | "sqrt" | "floor" | "ceil" | "round" | "roundeven" | "fma" => {
                registry.opcode(name).map(|opcode| (opcode, opcode.intrinsic_arity()))?
            }
            "clampf" | "powf" | "fpowi" | "rsqrt" | "sincos" => return None,
            _ if name.starts_with("is") => return None,
            _ => {
                let opcode = registry.opcode(&format!("math.{name}"))?;
                (registry.info(opcode).traits.contains(Traits::FAST_MATH).then_some(opcode)?, 1)
            }
        })
    }

    /// Computes a pure function of floats, if there is one of that name for these types.
    pub(crate) fn call_math(&mut self, name: &str, call: &Call) -> Step<Option<Datum>> {
        let float_kind = |ty| self.cx.float_kind(self.cx.scalar_type(ty));
        let Some((from, kind)) = call.arg_types.first().and_then(|&ty| Some((ty, float_kind(ty)?)))
        else {
            return Ok(None);
        };
        let (ty, args) = (call.result_type(), &call.args[..]);
        let is_int =
            |ty| self.cx.int_width(self.cx.scalar_type(ty)).is_some_and(|width| width <= 64);
        let is_uniform = ty == from && call.arg_types.iter().all(|&other| other == from);
        let takes_exponent =
            matches!(*call.arg_types, [base, exponent] if base == ty && is_int(exponent));
        let flags = call.flags() & Flags::PROMISES;
        for name in [Some(name), name.strip_suffix(['f', 'l'])].into_iter().flatten() {
            let result = match (name, self.math_op(name), other_function(name)) {
                ("powi", ..) if takes_exponent => {
                    self.apply(Opcode::MATH_FPOWI, call.arg_types[1], ty, args)?
                }
                ("lround" | "llround" | "lrint" | "llrint", ..)
                    if is_int(ty) && args.len() == 1 =>
                {
                    let opcode =
                        if name.ends_with("round") { Opcode::ROUND } else { Opcode::ROUNDEVEN };
                    let whole = self.apply(opcode, from, from, args)?;
                    let converted = self.apply(Opcode::FPTOSI, from, ty, &[whole])?;
                    self.apply(Opcode::FREEZE, ty, ty, &[converted])?
                }
                (_, Some((opcode, count)), _) if is_uniform && args.len() == count => {
                    self.compute(PureOp { flags, ..PureOp::plain(opcode, ty) }, args, &|_| ty)?
                }
                (_, _, Some(function)) if is_uniform || takes_exponent => {
                    let result = self.map_numbers(ty, args, &|ints| {
                        let second = match ints.get(1) {
                            Some(exponent) if takes_exponent => Some(exponent.signed() as f64),
                            second => second.map_or(Some(0.0), |&bits| kind.to_f64(bits)),
                        };
                        let result = kind.to_f64(ints[0]).zip(second).map(|(a, b)| function(a, b));
                        result.and_then(|result| kind.nearest_to(result)).ok_or_else(malformed)
                    });
                    result?.blurred(Doubt::empty())
                }
                _ => continue,
            };
            return Ok(Some(result));
        }
        Ok(None)
    }
}
