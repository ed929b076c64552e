//! arith and math.

use smallvec::SmallVec;

use super::{MALFORMED, Subject, Verdict, require};
use crate::dialects::{MlirType, Reduction, SHARED_OPS};
use crate::{Opcode, Traits, Type, TypeData};

const TF32_BITS: u64 = 19;

impl Subject<'_> {
    pub(super) fn is_integer(&self, ty: Type) -> bool {
        matches!(ty, Type::I32 | Type::INDEX)
            || matches!(
                self.cx.type_data(self.cx.scalar_type(ty)),
                TypeData::Int(_) | TypeData::Index
            )
    }

    pub(super) fn is_float(&self, ty: Type) -> bool {
        ty == Type::F32
            || matches!(
                self.cx.type_data(self.cx.scalar_type(ty)),
                TypeData::Float(_) | TypeData::Mlir(MlirType::Float(_))
            )
    }

    fn width(&self, ty: Type) -> Option<u64> {
        match *self.cx.type_data(ty) {
            TypeData::Mlir(MlirType::Float(name)) => match self.cx.bytes(name) {
                [b'f', digit @ b'1'..=b'8', ..] => Some((digit - b'0').into()),
                _ => Some(TF32_BITS),
            },
            _ => self.cx.bit_size(ty),
        }
    }

    fn has_traits(&self, traits: Traits) -> bool {
        self.cx.registry().info(self.opcode).traits.contains(traits)
    }

    /// An op that is held by name follows the rules of that name for its elements.
    pub(super) fn unfolded(&self) -> Verdict {
        let (cx, name) = (self.cx, self.body.op_name(self.op));
        let shared = SHARED_OPS.iter().find(|shared| shared.1 == name).map(|shared| shared.0);
        let Some(opcode) = shared.or(cx.registry().opcode(&name)) else {
            // Only the conversions with a scale have no opcode.
            let are_floats = self.operands.iter().chain(self.results).all(|&ty| self.is_float(ty));
            require((self.operands.len(), self.results.len()) == (2, 1), MALFORMED)?;
            return require(are_floats, "needs floating-point operands");
        };
        let takes_memrefs =
            matches!(opcode, Opcode::INDEX_CAST | Opcode::INDEX_CASTUI | Opcode::BITCAST);
        let element = |&ty: &Type| match cx.as_memref(ty) {
            Some(memref) if takes_memrefs => memref.element,
            _ => cx.scalar_type(ty),
        };
        let [operands, results] = [self.operands, self.results]
            .map(|types| types.iter().map(element).collect::<SmallVec<[Type; 4]>>());
        Subject { opcode, operands: &operands, results: &results, ..*self }.arithmetic()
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
            _ if self.has_traits(Traits::CAST) => return self.cast(ty, result),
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
        if self.has_traits(Traits::FAST_MATH) {
            require(self.is_float(ty), "needs floating-point operands")
        } else {
            require(self.is_integer(ty), "needs signless integers or indices")
        }
    }

    /// Checks that a reduction can combine values of this type.
    pub(super) fn combines(&self, reduction: Reduction, ty: Type) -> Verdict {
        let is_for_floats =
            |opcode| self.cx.registry().info(opcode).traits.contains(Traits::FAST_MATH);
        let fits = match reduction.opcode.map(is_for_floats) {
            Some(true) => self.is_float(ty),
            Some(false) => self.cx.int_width(self.cx.scalar_type(ty)).is_some(),
            None => true,
        };
        require(fits, "cannot combine values of this type in this way")
    }

    fn cast(&self, from: Type, to: Type) -> Verdict {
        use std::cmp::Ordering::{Equal, Greater, Less};
        require((self.operands.len(), self.results.len()) == (1, 1), MALFORMED)?;
        require(self.same_shape(from, to), "cannot change the shape of its operand")?;
        let lanes = [from, to].map(|ty| self.cx.scalar_type(ty));
        let [integers, floats] =
            [Self::is_integer, Self::is_float].map(|is| lanes.map(|lane| is(self, lane)));
        let change = self.width(lanes[1]).cmp(&self.width(lanes[0]));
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
