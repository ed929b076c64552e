//! Ops that allocate and free on the heap: the library's, those marked `allockind`, and a dialect's.

use lapidary_ir::{
    AllocatesHeap, Attr, Body, Call, Context, Frees, Name, Op, Symbol, Symbols, Value,
};

use super::{Behaviour, LibraryFunction};

/// The allocator that an object belongs to. Only its own functions may free the object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Family<'a>(&'a [u8]);

impl<'a> Family<'a> {
    const DIALECT: Family<'static> = Family(b"");

    fn of_library(known: LibraryFunction<'_>) -> Self {
        Self(match known.name.as_bytes() {
            [b'_', b'Z', _, b'a', ..] => b"_Znam",
            [b'_', b'Z', ..] => b"_Znwm",
            _ => b"malloc",
        })
    }

    /// The family of a call whose `allockind` includes `kind`.
    fn of_marked(cx: &'a Context, call: &Call<'_>, kind: &str) -> Option<Self> {
        let named = |attrs| cx.string_attr(attrs, "alloc-family");
        let is_opted_out = call.has(Name::NOBUILTIN) && !call.has(Name::BUILTIN);
        if !has_kind(cx, call, kind) || is_opted_out || !call.props.bundles.is_empty() {
            return None;
        }
        named(call.props.attrs.function).or_else(|| named(call.direct?.1.attrs.function)).map(Self)
    }
}

fn has_kind(cx: &Context, call: &Call<'_>, kind: &str) -> bool {
    let Some(Attr::Text(text)) = call.attr(Name::ALLOCKIND) else { return false };
    cx.bytes(text).split(|byte| b"\",".contains(byte)).any(|word| word == kind.as_bytes())
}

fn argument_with(call: &Call<'_>, key: Name) -> Option<usize> {
    (0..call.args.len()).find(|&index| call.arg_attr(index, key).is_some())
}

/// An op that makes a new object on the heap, and that may be left out if the object is not needed.
#[derive(Clone, Copy, Debug)]
pub struct Allocation<'a> {
    /// Its allocator.
    pub family: Family<'a>,
    /// The object's size in bytes, if that is a constant.
    pub size: Option<u64>,
    /// The alignment that is asked for, if any is.
    pub align: Option<Value>,
    /// Whether the object starts as zeros.
    pub zeroed: bool,
    /// Whether it starts with no content.
    pub uninitialized: bool,
}

impl<'a> Allocation<'a> {
    /// Views an op in the body of `caller` as one.
    pub fn of(body: &Body, symbols: &'a Symbols, caller: Symbol, op: Op) -> Option<Self> {
        let cx = symbols.cx();
        let Some(call) = body.as_call(symbols, op) else {
            cx.registry().interface::<AllocatesHeap>().get(body.opcode(op))?;
            let family = Family::DIALECT;
            return Some(Self {
                family,
                size: None,
                align: None,
                zeroed: false,
                uninitialized: false,
            });
        };
        cx.address_space(body.result_type(op))?;
        let known = LibraryFunction::called_by(body, symbols, caller, op);
        let (family, size, align, zeroed, uninitialized) =
            match known.map(|known| (known, known.behaviour)) {
                Some((known, Behaviour::Allocates { size, align, zeroed })) => {
                    (Family::of_library(known), Some(size), align, zeroed, !zeroed)
                }
                Some(_) => return None,
                None => (
                    Family::of_marked(cx, &call, "alloc")?,
                    size_positions(cx, &call),
                    argument_with(&call, Name::ALLOCALIGN),
                    has_kind(cx, &call, "zeroed"),
                    has_kind(cx, &call, "uninitialized"),
                ),
            };
        let number = |index: usize| cx.as_u64(*call.args.get(index)?);
        let size = size.and_then(|(first, second)| {
            Some(number(first)?.saturating_mul(second.map_or(Some(1), number)?))
        });
        Some(Self {
            family,
            size,
            align: align.map(|index| call.args[index]),
            zeroed,
            uninitialized,
        })
    }

    /// Whether the arguments leave it free to succeed, as far as constants show.
    pub fn can_succeed(self, cx: &Context) -> bool {
        self.size.is_none_or(|size| i64::try_from(size).is_ok())
            && self.align.is_none_or(|align| cx.as_u64(align).is_some_and(u64::is_power_of_two))
    }
}

fn size_positions(cx: &Context, call: &Call<'_>) -> Option<(usize, Option<usize>)> {
    let Attr::Text(text) = call.attr(Name::ALLOCSIZE)? else { return None };
    let text = cx.text(text);
    let mut positions = text.split(',').map(|number| number.trim().parse().ok());
    Some((positions.next()??, positions.next().flatten()))
}

/// The interface of ops with [`AllocatesHeap`] that cannot exhaust the stack once they are moved
/// there: each takes one slot however often it runs, and their language limits recursion.
pub struct BoundedOnStack;

/// An op that does nothing but end the life of an object on the heap.
#[derive(Clone, Copy, Debug)]
pub struct Release<'a> {
    /// The allocator.
    pub family: Family<'a>,
    /// The object.
    pub object: Value,
}

impl<'a> Release<'a> {
    /// Views an op in the body of `caller` as one.
    pub fn of(body: &Body, symbols: &'a Symbols, caller: Symbol, op: Op) -> Option<Self> {
        let cx = symbols.cx();
        let Some(call) = body.as_call(symbols, op) else {
            cx.registry().interface::<Frees>().get(body.opcode(op))?;
            return Some(Self { family: Family::DIALECT, object: *body.operands(op).first()? });
        };
        let (family, index) = match LibraryFunction::called_by(body, symbols, caller, op) {
            Some(known) => {
                (known.behaviour == Behaviour::Frees).then(|| (Family::of_library(known), 0))?
            }
            None => (Family::of_marked(cx, &call, "free")?, argument_with(&call, Name::ALLOCPTR)?),
        };
        body.has_no_uses(op).then(|| Self { family, object: call.args[index] })
    }
}
