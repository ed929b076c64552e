//! The typing rules that ops and constant expressions share.

use rustc_hash::FxHashSet;

use super::{Verdict, require};
use crate::{Constant, Context, Opcode, Props, Traits, Type, TypeData, Value};

/// An op or a constant expression, with its operands' types.
pub(super) struct Typed<'a> {
    pub(super) cx: &'a Context,
    pub(super) opcode: Opcode,
    pub(super) props: Props,
    pub(super) result: Type,
    pub(super) operands: &'a [Value],
    pub(super) types: &'a [Type],
}

pub(super) fn is_int(cx: &Context, ty: Type) -> bool {
    cx.int_width(cx.scalar_type(ty)).is_some()
}

pub(super) fn is_float(cx: &Context, ty: Type) -> bool {
    cx.float_kind(cx.scalar_type(ty)).is_some()
}

pub(super) fn is_pointer(cx: &Context, ty: Type) -> bool {
    cx.address_space(cx.scalar_type(ty)).is_some()
}

/// Whether both are scalars, or both have the same lanes.
#[inline]
pub(super) fn same_shape(cx: &Context, first: Type, second: Type) -> bool {
    match (cx.is_vector(first), cx.is_vector(second)) {
        (true, true) => cx.with_scalar_type(first, cx.scalar_type(second)) == second,
        (first, second) => first == second,
    }
}

/// Whether values of the type take up memory, even if only the machine knows how much.
#[inline]
pub(super) fn is_sized(cx: &Context, ty: Type) -> bool {
    matches!(ty, Type::PTR | Type::I32 | Type::I64 | Type::I8)
        || cx.layout(ty).is_some()
        || has_unknown_size(cx, ty)
}

fn has_unknown_size(cx: &Context, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match (cx.type_data(ty), cx.struct_type(ty)) {
            _ if !seen.insert(ty) => {}
            (_, Some(members)) => pending.extend(&members.fields),
            (TypeData::Array { element, .. }, _) => pending.push(*element),
            (TypeData::Named { .. } | TypeData::Function(_) | TypeData::Void, _) => return false,
            (TypeData::Token | TypeData::Label | TypeData::Metadata, _) => return false,
            _ => {}
        }
    }
    true
}

impl Typed<'_> {
    /// Checks an op that only computes a value.
    #[inline]
    pub(super) fn computation(&self) -> Verdict {
        use Opcode as O;
        let (cx, result) = (self.cx, self.result);
        let traits = cx.registry().info(self.opcode).traits;
        match (self.opcode, self.types) {
            (O::GEP, [_, ..]) => self.address(),
            (O::CONSTANT, &[ty]) => {
                require(ty == result && self.operands[0].is_const(), "needs a constant of its type")
            }
            (O::FREEZE, &[ty]) => require(ty == result, "must keep its operand's type"),
            (O::ICMP | O::FCMP, &[left, right]) => {
                match self.opcode {
                    O::FCMP => require(is_float(cx, left), "compares floating-point numbers")?,
                    _ => require(
                        is_int(cx, left) || is_pointer(cx, left),
                        "compares integers or pointers",
                    )?,
                }
                require(left == right, "needs operands of one type")?;
                require(self.is_mask(result, left), "gives one 'i1' for each lane")
            }
            (O::SELECT, &[condition, first, second]) => {
                require(first == result && second == result, "chooses between values of one type")?;
                require(result != Type::TOKEN, "cannot choose between tokens")?;
                let fits = condition == Type::I1 || self.is_mask(condition, result);
                require(fits, "needs a condition of type 'i1', or one for each lane")
            }
            (O::BITCAST, &[from]) => {
                require(self.can_reinterpret(from), "must keep the size, and pointers as pointers")
            }
            (_, &[from]) if traits.contains(Traits::CAST) => self.cast(from),
            (O::EXTRACTELEMENT, &[vector, index]) => {
                self.lane_access(vector, index)?;
                require(cx.scalar_type(vector) == result, "gives a value of the lanes' type")
            }
            (O::INSERTELEMENT, &[vector, lane, index]) => {
                self.lane_access(vector, index)?;
                require(
                    vector == result && cx.scalar_type(vector) == lane,
                    "needs a value of the lanes' type",
                )
            }
            (O::SHUFFLEVECTOR, &[first, second, mask]) => {
                require(first == second && cx.is_vector(first), "needs two vectors of one type")?;
                require(
                    self.is_shuffle_mask(first),
                    "needs a constant mask of 'i32' lane numbers",
                )?;
                let expected = cx.with_scalar_type(mask, cx.scalar_type(first));
                require(result == expected, "gives one lane for each of its mask's")
            }
            (O::EXTRACTVALUE, &[aggregate]) => self.member(aggregate, result),
            (O::INSERTVALUE, &[aggregate, member]) => {
                require(aggregate == result, "must keep its aggregate's type")?;
                self.member(aggregate, member)
            }
            (_, types) if types.len() == self.arithmetic_arity(traits) => self.arithmetic(traits),
            _ => Err("has the wrong number of operands"),
        }
    }

    /// How many operands of the result's type the op has, if it is of that sort.
    fn arithmetic_arity(&self, traits: Traits) -> usize {
        match self.opcode {
            Opcode::ICMP | Opcode::FCMP | Opcode::SELECT => usize::MAX,
            Opcode::FNEG => 1,
            opcode if opcode.is_llvm_intrinsic() => opcode.intrinsic_arity(),
            _ if traits.contains(Traits::LANEWISE) && !traits.contains(Traits::CAST) => 2,
            _ => usize::MAX,
        }
    }

    fn arithmetic(&self, traits: Traits) -> Verdict {
        let (cx, result) = (self.cx, self.result);
        require(self.types.iter().all(|&ty| ty == result), "needs operands of its result's type")?;
        if traits.contains(Traits::FAST_MATH) {
            return require(is_float(cx, result), "works on floating-point numbers");
        }
        let width = cx.int_width(cx.scalar_type(result)).ok_or("works on integers")?;
        require(self.opcode != Opcode::BSWAP || width % 16 == 0, "needs an even number of bytes")
    }

    fn is_mask(&self, mask: Type, of: Type) -> bool {
        self.cx.scalar_type(mask) == Type::I1 && same_shape(self.cx, mask, of)
    }

    fn cast(&self, from: Type) -> Verdict {
        use Opcode as O;
        let cx = self.cx;
        require(same_shape(cx, from, self.result), "must keep the number of lanes")?;
        let (from, to) = (cx.scalar_type(from), cx.scalar_type(self.result));
        let ints = || cx.int_width(from).zip(cx.int_width(to));
        let floats = || Some((cx.float_kind(from)?.bits(), cx.float_kind(to)?.bits()));
        let narrows = |widths: Option<(u32, u32)>| widths.is_some_and(|(from, to)| from > to);
        let widens = |widths: Option<(u32, u32)>| widths.is_some_and(|(from, to)| from < to);
        match self.opcode {
            O::TRUNC => require(narrows(ints()), "converts an integer to a narrower one"),
            O::ZEXT | O::SEXT => require(widens(ints()), "converts an integer to a wider one"),
            O::FPTRUNC => require(narrows(floats()), "converts a float to a narrower one"),
            O::FPEXT => require(widens(floats()), "converts a float to a wider one"),
            O::FPTOUI | O::FPTOSI => {
                require(is_float(cx, from) && is_int(cx, to), "converts a float to an integer")
            }
            O::UITOFP | O::SITOFP => {
                require(is_int(cx, from) && is_float(cx, to), "converts an integer to a float")
            }
            O::PTRTOINT => {
                require(is_pointer(cx, from) && is_int(cx, to), "converts a pointer to an integer")
            }
            O::PTRTOADDR => require(
                cx.offset_type(from) == Some(to),
                "converts a pointer to an integer as wide as its address",
            ),
            O::INTTOPTR => {
                require(is_int(cx, from) && is_pointer(cx, to), "converts an integer to a pointer")
            }
            _ => require(
                is_pointer(cx, from) && is_pointer(cx, to) && from != to,
                "converts a pointer to one of another address space",
            ),
        }
    }

    fn can_reinterpret(&self, from: Type) -> bool {
        const AMX_BITS: u64 = 8192;
        let (cx, to) = (self.cx, self.result);
        let (from_lane, to_lane) = (cx.scalar_type(from), cx.scalar_type(to));
        if is_pointer(cx, from) || is_pointer(cx, to) {
            let is_single = |ty| !cx.is_vector(ty) || cx.member_count(ty) == Some(1);
            return from_lane == to_lane && (from == to || (is_single(from) && is_single(to)));
        }
        if cx.is_vector(from) && same_shape(cx, from, to) {
            return cx.bit_size(from_lane) == cx.bit_size(to_lane);
        }
        let size = |ty| match *cx.type_data(ty) {
            TypeData::Vector { element, len, scalable } => {
                Some((cx.bit_size(element)? * u64::from(len), scalable))
            }
            TypeData::Dialect { name, .. } if cx.bytes(name) == b"llvm.x86_amx" => {
                Some((AMX_BITS, false))
            }
            _ => Some((cx.bit_size(ty)?, false)),
        };
        size(from) == size(to) && !cx.is_aggregate(from) && (size(to).is_some() || from == to)
    }

    fn lane_access(&self, vector: Type, index: Type) -> Verdict {
        let fits = self.cx.is_vector(vector) && self.cx.int_width(index).is_some();
        require(fits, "needs a vector and an integer index")
    }

    fn is_shuffle_mask(&self, vector: Type) -> bool {
        let (cx, mask) = (self.cx, self.operands[2]);
        let (
            &TypeData::Vector { len, scalable, .. },
            &TypeData::Vector { element: Type::I32, scalable: mask_scales, .. },
        ) = (cx.type_data(vector), cx.type_data(self.types[2]))
        else {
            return false;
        };
        let is_lane = |&lane: &Value| {
            cx.is_undef_or_poison(lane) || cx.as_u64(lane).is_some_and(|at| at < 2 * u64::from(len))
        };
        scalable == mask_scales
            && match cx.as_constant(mask) {
                Some(Constant::Zero | Constant::Undef | Constant::Poison) => true,
                Some(lanes @ (Constant::Aggregate(_) | Constant::Splat(_))) => {
                    !scalable && lanes.parts().iter().all(is_lane)
                }
                _ => false,
            }
    }

    fn member(&self, aggregate: Type, member: Type) -> Verdict {
        let (cx, path) = (self.cx, self.cx.props_path(self.props));
        let step =
            |ty, &index: &u32| cx.member_type(ty, index.into()).filter(|_| cx.is_aggregate(ty));
        let found = path.iter().try_fold(aggregate, step).filter(|_| !path.is_empty());
        require(found == Some(member), "needs a path to a member of the value's type")
    }

    fn address(&self) -> Verdict {
        let (cx, base) = (self.cx, self.types[0]);
        let mut current = cx.props_type(self.props).ok_or("needs a type to step through")?;
        require(is_pointer(cx, base), "needs a pointer as its base")?;
        require(
            self.types.len() == 1 || is_sized(cx, current),
            "cannot step through a type without a size",
        )?;
        let mut has_lanes = false;
        for (position, (&ty, &index)) in self.types.iter().zip(self.operands).enumerate() {
            if cx.is_vector(ty) {
                require(same_shape(cx, ty, self.result), "needs vectors of one length")?;
                has_lanes = true;
            }
            require(position == 0 || is_int(cx, ty), "needs integer indices")?;
            if position < 2 {
                continue;
            }
            current = match *cx.type_data(current) {
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } => element,
                _ => {
                    let members = cx.struct_type(current).ok_or("has too many indices")?;
                    let field = cx.as_splat_int(index).filter(|field| field.width() == 32);
                    let field =
                        field.and_then(|field| members.fields.get(field.unsigned() as usize));
                    *field.ok_or(
                        "selects a structure's member by a constant 'i32' that is in range",
                    )?
                }
            };
        }
        let fits = cx.scalar_type(self.result) == cx.scalar_type(base);
        require(fits && has_lanes == cx.is_vector(self.result), "gives pointers like its base")
    }
}
