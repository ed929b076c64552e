//! arith and math.

use super::{MALFORMED, Subject, Verdict, require};
use crate::{Opcode, Traits, Type, TypeData};

impl Subject<'_> {
    fn is_integer(&self, ty: Type) -> bool {
        matches!(ty, Type::I32 | Type::INDEX)
            || matches!(
                self.cx.type_data(self.cx.scalar_type(ty)),
                TypeData::Int(_) | TypeData::Index
            )
    }

    fn is_float(&self, ty: Type) -> bool {
        ty == Type::F32 || self.cx.float_kind(self.cx.scalar_type(ty)).is_some()
    }

    fn same_shape(&self, first: Type, second: Type) -> bool {
        self.cx.with_scalar_type(first, self.cx.scalar_type(second)) == second
    }

    fn is_mask_of(&self, mask: Type, ty: Type) -> bool {
        self.cx.with_scalar_type(ty, Type::I1) == mask
    }

    pub(super) fn arithmetic(&self) -> Verdict {
        use Opcode as O;
        let (operands, results) = (self.operands, self.results);
        let (&ty, &result) = operands.first().zip(results.last()).ok_or(MALFORMED)?;
        let (mut arity, mut result_count, mut gives_mask) = (2, 1, false);
        match self.opcode {
            O::SELECT => {
                require(
                    operands == [ty, result, result] && results.len() == 1,
                    "needs two values of its result's type",
                )?;
                return require(
                    ty == Type::I1 || self.is_mask_of(ty, result),
                    "needs a condition of 'i1'",
                );
            }
            O::MATH_FPOWI => {
                let fits = matches!(*operands, [_, power] if self.is_integer(power) && self.same_shape(ty, power));
                return require(
                    fits && self.is_float(ty) && results == [ty],
                    "needs a float and an integer",
                );
            }
            O::INDEX_CAST | O::INDEX_CASTUI => return self.cast(ty, result),
            _ if self.body.has_traits(self.op, Traits::CAST) => return self.cast(ty, result),
            O::ICMP | O::FCMP => gives_mask = true,
            O::MATH_ISFINITE | O::MATH_ISINF | O::MATH_ISNAN | O::MATH_ISNORMAL => {
                (arity, gives_mask) = (1, true)
            }
            O::ADDUI_EXTENDED => (result_count, gives_mask) = (2, true),
            O::MULSI_EXTENDED | O::MULUI_EXTENDED => result_count = 2,
            O::MATH_SINCOS => (arity, result_count) = (1, 2),
            O::FMA | O::MATH_CLAMPF => arity = 3,
            O::MATH_ATAN2 | O::MATH_POWF | O::MATH_IPOWI => {}
            O::FNEG | O::FABS | O::SQRT | O::FLOOR | O::CEIL | O::ROUND | O::ROUNDEVEN => arity = 1,
            O::ABS | O::CTPOP | O::CTLZ | O::CTTZ => arity = 1,
            math if (O::MATH_ACOS.0..=O::MATH_TRUNC.0).contains(&math.0) => arity = 1,
            _ => {}
        }
        require((operands.len(), results.len()) == (arity, result_count), MALFORMED)?;
        let mut same = operands.iter().chain(&results[..result_count - usize::from(gives_mask)]);
        require(same.all(|&other| other == ty), "needs operands and results of one type")?;
        require(
            !gives_mask || self.is_mask_of(result, ty),
            "gives 'i1' in the shape of its operands",
        )?;
        if self.body.has_traits(self.op, Traits::FAST_MATH) {
            require(self.is_float(ty), "needs floating-point operands")
        } else {
            require(self.is_integer(ty), "needs signless integers or indices")
        }
    }

    fn cast(&self, from: Type, to: Type) -> Verdict {
        use std::cmp::Ordering::{Equal, Greater, Less};
        require((self.operands.len(), self.results.len()) == (1, 1), MALFORMED)?;
        require(self.same_shape(from, to), "cannot change the shape of its operand")?;
        let lanes = [from, to].map(|ty| self.cx.scalar_type(ty));
        let [integers, floats] =
            [Self::is_integer, Self::is_float].map(|is| lanes.map(|lane| is(self, lane)));
        let change = self.cx.bit_size(lanes[1]).cmp(&self.cx.bit_size(lanes[0]));
        let indices = lanes.iter().filter(|&&lane| lane == Type::INDEX).count();
        let can = match self.opcode {
            Opcode::INDEX_CAST | Opcode::INDEX_CASTUI => integers == [true; 2] && indices == 1,
            // The writer spells these three as index casts where a pass made them for indices.
            Opcode::ZEXT | Opcode::SEXT => integers == [true; 2] && change == Greater,
            Opcode::TRUNC => integers == [true; 2] && change == Less,
            _ if indices > 0 => false,
            Opcode::FPEXT => floats == [true; 2] && change == Greater,
            Opcode::FPTRUNC => floats == [true; 2] && change == Less,
            Opcode::FPTOSI | Opcode::FPTOUI => floats[0] && integers[1],
            Opcode::SITOFP | Opcode::UITOFP => integers[0] && floats[1],
            _ => (integers[0] || floats[0]) && (integers[1] || floats[1]) && change == Equal,
        };
        require(can, "cannot convert between these types")
    }
}
