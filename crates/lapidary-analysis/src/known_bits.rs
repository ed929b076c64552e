//! Which bits of an integer are known, from a short look at how it is computed.

use lapidary_ir::{
    Attr, Body, Def, Flags, Int, IntPredicate, MdOperand, Name, Op, Opcode, Type, Value,
    compare_ints,
};

/// How many ops deep the search goes.
const MAX_DEPTH: u32 = 4;

/// How many incoming values of a block argument are looked at.
const MAX_INCOMING: usize = 4;

/// The bits that are the same whenever an integer, or any lane of a vector, is not poison.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct KnownBits {
    /// The bits that are clear.
    pub zeros: Int,
    /// The bits that are set.
    pub ones: Int,
}

impl KnownBits {
    /// What is known of a value, if it is an integer of a fixed width that [`Int`] can hold.
    pub fn of(body: &Body, value: Value) -> Option<Self> {
        Some(search(body, value, width_of(body, value)?, 0))
    }

    /// Nothing but the width.
    fn unknown(width: u32) -> Self {
        Self { zeros: Int::new(width, 0), ones: Int::new(width, 0) }
    }

    fn exactly(value: Int) -> Self {
        Self { zeros: !value, ones: value }
    }

    /// That of any unsigned number up to `most`.
    fn at_most(most: Int) -> Self {
        let zeros = !Int::low_mask(most.width(), most.width() - most.leading_zeros());
        Self { zeros, ones: most.with_bits(0) }
    }

    /// What holds of a value that is one or the other.
    fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    fn map(self, shift: impl Fn(Int) -> Int) -> Self {
        Self { zeros: shift(self.zeros), ones: shift(self.ones) }
    }

    /// The value, if every bit is known.
    pub fn constant(self) -> Option<Int> {
        (self.zeros == !self.ones).then_some(self.ones)
    }

    /// Whether the sign bit is clear.
    pub fn is_non_negative(self) -> bool {
        self.zeros.is_negative()
    }

    /// The least and the greatest value that is possible.
    pub fn bounds(self, signed: bool) -> (Int, Int) {
        let sign = Int::signed_min(self.ones.width());
        let free_sign = if signed { sign & !self.zeros & !self.ones } else { sign.with_bits(0) };
        (self.ones | free_sign, !self.zeros & !free_sign)
    }

    /// The answer to a comparison, if the known bits settle it.
    pub fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        if predicate.is_equality() {
            let differ = !(self.zeros & other.ones | self.ones & other.zeros).is_zero();
            return differ.then_some(predicate == IntPredicate::Ne);
        }
        let (ours, theirs) =
            (self.bounds(predicate.is_signed()), other.bounds(predicate.is_signed()));
        let answer = compare_ints(predicate, ours.0, theirs.1);
        (answer == compare_ints(predicate, ours.1, theirs.0)).then_some(answer)
    }

    fn sum(self, other: Self, carry: bool) -> Self {
        let carry = self.ones.with_bits(carry.into());
        let (greatest, least) =
            (!self.zeros + !other.zeros + carry, self.ones + other.ones + carry);
        let carries_known =
            !(greatest ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries_known;
        Self { zeros: !greatest & known, ones: least & known }
    }

    fn product(self, other: Self) -> Self {
        let width = self.ones.width();
        let low =
            Int::low_mask(width, (!self.zeros).trailing_zeros() + (!other.zeros).trailing_zeros());
        let high = (!self.zeros)
            .checked(!other.zeros, u128::checked_mul)
            .map_or(Self::unknown(width), Self::at_most);
        Self { zeros: high.zeros | low, ..high }
    }

    /// These bits with the sign known to be clear, where `condition` holds and nothing says otherwise.
    fn non_negative_if(self, condition: bool) -> Self {
        let sign = Int::signed_min(self.ones.width());
        if condition && !self.ones.is_negative() {
            Self { zeros: self.zeros | sign, ..self }
        } else {
            self
        }
    }
}

fn width_of(body: &Body, value: Value) -> Option<u32> {
    let scalar = body.cx().scalar_type(body.ty(value));
    body.cx().int_width(scalar).filter(|&width| width <= Int::MAX_WIDTH && scalar != Type::INDEX)
}

fn search(body: &Body, value: Value, width: u32, depth: u32) -> KnownBits {
    let found = match body.def(value) {
        Def::Const => body.cx().as_splat_int(value).map(KnownBits::exactly),
        _ if depth >= MAX_DEPTH => None,
        Def::Result(op, 0) => of_result(body, op, width, depth + 1),
        Def::Arg(block, index) if body.edges_in(block).len() <= MAX_INCOMING => {
            let incoming =
                body.edges_in(block).iter().map(|&edge| body.edge_args(edge)[index as usize]);
            incoming
                .map(|passed| search(body, passed, width, (depth + 1).max(MAX_DEPTH - 1)))
                .reduce(KnownBits::either)
        }
        _ => None,
    };
    found.unwrap_or_else(|| KnownBits::unknown(width))
}

fn of_result(body: &Body, op: Op, width: u32, depth: u32) -> Option<KnownBits> {
    let operand = |index| search(body, body.operand(op, index), width, depth);
    let source =
        || Some(search(body, body.operand(op, 0), width_of(body, body.operand(op, 0))?, depth));
    let count = || body.cx().as_splat_int(body.operand(op, 1))?.shift_count();
    let nsw = body.flags(op).contains(Flags::NSW);
    Some(match body.opcode(op) {
        opcode @ (Opcode::AND
        | Opcode::OR
        | Opcode::XOR
        | Opcode::ADD
        | Opcode::SUB
        | Opcode::MUL) => {
            let (left, right) = (operand(0), operand(1));
            let stays_positive = nsw && left.is_non_negative() && right.is_non_negative();
            match opcode {
                Opcode::AND => {
                    KnownBits { zeros: left.zeros | right.zeros, ones: left.ones & right.ones }
                }
                Opcode::OR => {
                    KnownBits { zeros: left.zeros & right.zeros, ones: left.ones | right.ones }
                }
                Opcode::XOR => KnownBits {
                    zeros: left.zeros & right.zeros | left.ones & right.ones,
                    ones: left.zeros & right.ones | left.ones & right.zeros,
                },
                Opcode::ADD => left.sum(right, false).non_negative_if(stays_positive),
                Opcode::SUB => left.sum(KnownBits { zeros: right.ones, ones: right.zeros }, true),
                _ => left.product(right).non_negative_if(stays_positive),
            }
        }
        Opcode::SHL => {
            let (count, before) = (count()?, operand(0));
            let shifted = before.map(|bits| bits.shift_left(count));
            KnownBits { zeros: shifted.zeros | Int::low_mask(width, count), ..shifted }
                .non_negative_if(nsw && before.is_non_negative())
        }
        Opcode::LSHR => match (count(), operand(0)) {
            (Some(count), bits) => KnownBits {
                zeros: !(!bits.zeros).shift_right(count),
                ones: bits.ones.shift_right(count),
            },
            (None, bits) => KnownBits::at_most(!bits.zeros),
        },
        Opcode::ASHR => {
            count().map(|count| operand(0).map(|bits| bits.shift_right_signed(count)))?
        }
        Opcode::UDIV => KnownBits::at_most(!operand(0).zeros),
        Opcode::UREM | Opcode::UMIN => KnownBits {
            zeros: KnownBits::at_most(!operand(0).zeros).zeros
                | KnownBits::at_most(!operand(1).zeros).zeros,
            ..KnownBits::unknown(width)
        },
        Opcode::SMAX => {
            let (left, right) = (operand(0), operand(1));
            left.either(right).non_negative_if(left.is_non_negative() || right.is_non_negative())
        }
        Opcode::SMIN | Opcode::UMAX => operand(0).either(operand(1)),
        Opcode::SELECT => operand(1).either(operand(2)),
        Opcode::CTPOP | Opcode::CTLZ | Opcode::CTTZ => {
            KnownBits::at_most(Int::new(width, width.into()))
        }
        Opcode::ZEXT => source().map(|bits| KnownBits {
            zeros: !(!bits.zeros).resize(width),
            ones: bits.ones.resize(width),
        })?,
        Opcode::SEXT => source()?.map(|bits| bits.resize_signed(width)),
        Opcode::TRUNC => source()?.map(|bits| bits.resize(width)),
        Opcode::LOAD | Opcode::CALL => {
            let (start, end) = declared_range(body, op).filter(|(start, end)| {
                start.width() == width && start.unsigned() < end.unsigned()
            })?;
            KnownBits::at_most(end - start.with_bits(1))
        }
        _ => return None,
    })
}

/// The one half-open interval outside of which `!range` or `range(...)` makes a result poison.
pub(crate) fn declared_range(body: &Body, op: Op) -> Option<(Int, Int)> {
    let cx = body.cx();
    let (start, end) = match cx
        .md_attr(body.notes(op), Name::RANGE)
        .map(|node| cx.md_operands(node))
    {
        Some(&[MdOperand::Const(start), MdOperand::Const(end)]) => (start, end),
        _ => match cx.attr(cx.call_props(body.props(op))?.attrs.result, Name::RANGE)? {
            Attr::List(list) if let &[Attr::Const(start), Attr::Const(end)] = cx.items(list) => {
                (start, end)
            }
            _ => return None,
        },
    };
    cx.as_int(start).zip(cx.as_int(end))
}
