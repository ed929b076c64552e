//! What a value holds at run time.
//!
//! A run makes one choice wherever the IR allows several: `undef`, `freeze`, NaN payloads,
//! fast-math, addresses. So each number also says which of its bits another run could have
//! different, and the refinement check demands nothing of those.

use std::fmt;
use std::rc::Rc;

use bitflags::bitflags;
use lapidary_ir::{Context, FloatKind, Int, Type};
use num_bigint::BigUint;

use crate::memory::ObjectId;

/// A value at run time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Datum {
    /// An integer of at most 128 bits, a float or a pointer.
    Scalar(Scalar),
    /// A wider integer.
    Wide(Rc<Wide>),
    /// Poison in place of a scalar. An aggregate is poison member by member.
    Poison,
    /// The members of a structure, an array or a vector, or the parts of a dialect's value.
    Members(Rc<[Datum]>),
    /// A value without content, such as a token.
    Opaque,
}

bitflags! {
    /// What else a value might have been.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub(crate) struct Doubt: u8 {
        /// Its open bits were computed from `undef`, though some of them may not depend on it.
        const FROM_UNDEF = 1;
        /// Its open bits are `undef`.
        const UNDEF = 2 | 1;
        /// Another choice could have made it poison.
        const MAYBE_POISON = 4;
        /// It comes from a comparison of strings, of whose result only the sign is specified.
        const ANY_MAGNITUDE = 8;
    }
}

impl Doubt {
    /// The doubt about something that is computed from a value.
    pub(crate) fn derived(self) -> Self {
        self & (Self::FROM_UNDEF | Self::MAYBE_POISON | Self::ANY_MAGNITUDE)
    }
}

/// An integer of at most 128 bits, the encoding of a float, or an address.
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    bits: u128,
    /// The bits that depend on a choice, other than that of where `object` lies.
    pub(crate) open: u128,
    /// The object whose address this is, plus some offset.
    pub(crate) object: Option<ObjectId>,
    pub(crate) doubt: Doubt,
    width: u8,
}

impl From<Int> for Scalar {
    #[inline]
    fn from(int: Int) -> Self {
        let (bits, width) = (int.unsigned(), int.width() as u8);
        Self { bits, open: 0, object: None, doubt: Doubt::empty(), width }
    }
}

impl Scalar {
    /// Its bits in this run.
    #[inline]
    pub fn int(self) -> Int {
        Int::new(self.width.into(), self.bits)
    }

    #[inline]
    pub(crate) fn address(self) -> u64 {
        self.bits as u64
    }

    #[inline]
    pub(crate) fn with_int(self, int: Int) -> Self {
        Self { bits: int.unsigned(), width: int.width() as u8, ..self }
    }

    pub(crate) fn pointing_into(self, object: Option<ObjectId>) -> Self {
        Self { object, ..self }
    }

    /// The address `bytes` further on.
    #[inline]
    pub fn plus(self, bytes: u64) -> Self {
        self.with_int(self.int().with_bits(self.bits.wrapping_add(bytes.into())))
    }

    /// Whether it is the same in every run, apart from where its object lies.
    #[inline]
    pub(crate) fn is_sure(self) -> bool {
        self.open == 0 && self.doubt.is_empty()
    }

    /// The object that it points into, if the run chose where that lies.
    #[inline]
    pub(crate) fn local_object(self) -> Option<ObjectId> {
        self.object.filter(|object| object.is_local())
    }

    /// This number with more open bits and more doubt.
    #[inline]
    pub(crate) fn opened(self, bits: u128, doubt: Doubt) -> Self {
        let open = self.int().with_bits(self.open | bits).unsigned();
        let doubt = self.doubt | doubt;
        Self { open, doubt: if open == 0 { doubt & Doubt::MAYBE_POISON } else { doubt }, ..self }
    }
}

/// An integer of more than 128 bits. Choices are tracked for the whole of it.
#[derive(Clone, Debug)]
pub struct Wide {
    pub(crate) bits: BigUint,
    pub(crate) width: u32,
    /// Whether it depends on a choice, so that it may be anything, even poison.
    pub(crate) open: bool,
}

impl From<Scalar> for Datum {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl From<Int> for Datum {
    #[inline]
    fn from(int: Int) -> Self {
        Self::Scalar(int.into())
    }
}

impl FromIterator<Datum> for Datum {
    fn from_iter<I: IntoIterator<Item = Datum>>(members: I) -> Self {
        Self::Members(members.into_iter().collect())
    }
}

impl Datum {
    /// The members of an aggregate or a vector; for anything else, itself alone.
    pub fn lanes(&self) -> &[Datum] {
        match self {
            Self::Members(members) => members,
            other => std::slice::from_ref(other),
        }
    }

    /// Replaces everything that has no members.
    pub(crate) fn map_leaves(&self, change: &mut impl FnMut(&Datum) -> Datum) -> Datum {
        match self {
            Self::Members(members) => {
                members.iter().map(|inner| inner.map_leaves(change)).collect()
            }
            leaf => change(leaf),
        }
    }

    pub(crate) fn any_leaf(&self, test: &mut impl FnMut(&Datum) -> bool) -> bool {
        match self {
            Self::Members(members) => members.iter().any(|inner| inner.any_leaf(test)),
            leaf => test(leaf),
        }
    }

    /// Whether this is the same value, and no poison, in every run.
    pub(crate) fn is_fixed(&self) -> bool {
        !self.any_leaf(&mut |leaf| match leaf {
            Self::Scalar(scalar) => !scalar.is_sure() || scalar.local_object().is_some(),
            Self::Wide(wide) => wide.open,
            other => matches!(other, Self::Poison),
        })
    }

    /// This value as just one of all that its type has.
    pub(crate) fn blurred(&self, doubt: Doubt) -> Datum {
        self.map_leaves(&mut |leaf| match leaf {
            Self::Scalar(scalar) => {
                let doubt = (scalar.doubt | doubt).derived();
                Scalar { doubt, ..*scalar }.opened(u128::MAX, doubt).into()
            }
            Self::Wide(wide) => Self::Wide(Rc::new(Wide { open: true, ..Wide::clone(wide) })),
            other => other.clone(),
        })
    }

    /// Shows a value of type `ty` as a person would write it.
    pub fn display<'a>(&'a self, cx: &'a Context, ty: Type) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| match self {
            Self::Poison => f.write_str("poison"),
            Self::Opaque => f.write_str("opaque"),
            Self::Wide(wide) => write!(f, "{}", wide.bits),
            Self::Scalar(scalar) => show_scalar(f, cx, *scalar, ty),
            Self::Members(members) => {
                let shown = members.iter().zip(0..).map(|(member, index)| {
                    member.display(cx, cx.member_type(ty, index).unwrap_or(Type::VOID)).to_string()
                });
                write!(f, "[{}]", shown.collect::<Vec<_>>().join(", "))
            }
        })
    }
}

fn show_scalar(f: &mut fmt::Formatter, cx: &Context, scalar: Scalar, ty: Type) -> fmt::Result {
    let int = scalar.int();
    if scalar.doubt.contains(Doubt::UNDEF) && int.with_bits(scalar.open).is_all_ones() {
        return f.write_str("undef");
    }
    match cx.float_kind(ty) {
        Some(FloatKind::Single) => write!(f, "{:?}", f32::from_bits(scalar.bits as u32)),
        Some(kind) => match kind.to_f64(int) {
            Some(number) => write!(f, "{number:?}"),
            None => write!(f, "{:#x}", scalar.bits),
        },
        None if cx.address_space(ty).is_some() && int.is_zero() => f.write_str("null"),
        None if cx.address_space(ty).is_some() || scalar.object.is_some() => {
            write!(f, "{:#x}", scalar.bits)
        }
        None if int.width() == 1 => write!(f, "{}", int.is_one()),
        None => write!(f, "{}", int.signed()),
    }
}
