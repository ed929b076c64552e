//! Rules for calls of the C library's string and memory functions, and for small copies and fills.
//!
//! Each replaces a call by a constant, by a few ops, or by an intrinsic that passes understand.

use lapidary_analysis::{BulkOp, LibraryFunction, may_call_builtin};
use lapidary_ir::{
    Body, Constant, Flags, Int, IntPredicate, Intrinsic, Name, NewOp, Op, Opcode, Registry,
    Symbols, Tail, Type, Value,
};
use lapidary_pass::{Pattern, Rewrite, Rewriter};
use smallvec::SmallVec;

use crate::edit::builder::{Builder, aligned_argument};
use crate::edit::intrinsics::{self, Aligned, Site};

pub(crate) fn register_patterns(registry: &mut Registry) {
    registry.attach(Opcode::CALL, Pattern { name: "library-call", apply: library_call });
    registry.attach(Opcode::CALL, Pattern { name: "small-copy", apply: small_copy });
}

/// The integer type that moves `length` bytes at once.
fn word_for(body: &Body, length: Value) -> Option<Type> {
    let size = body.cx().as_u64(length).filter(|size| matches!(size, 1 | 2 | 4 | 8))?;
    Some(body.cx().int_type(8 * size as u32))
}

/// A copy or a fill of one machine word is a load and a store.
fn small_copy(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (cx, symbols) = (r.cx, r.symbols);
    let bulk = BulkOp::of(r, symbols, op)?;
    let (ty, size) = (word_for(r, bulk.length)?, cx.as_u64(bulk.length)?);
    let is_fill = bulk.kind == Intrinsic::Memset;
    if is_fill && !bulk.from.is_const() {
        return None;
    }
    let [to, from] = [0, 1].map(|position| aligned_argument(r, symbols, op, position));
    let notes = cx.retain_attrs(r.notes(op), |note| {
        matches!(note.key, Name::ALIAS_SCOPE | Name::NOALIAS | Name::ACCESS_GROUP)
    });
    let mut builder = Builder::before(r, cx, op);
    let value =
        if is_fill { builder.repeat_byte(bulk.from, size, ty) } else { builder.load(ty, from) };
    let store = builder.store(value, to);
    for access in [value, store] {
        if let Some(access) = r.defining_op(access) {
            r.set_notes(access, notes);
        }
    }
    r.erase(op);
    Some(Rewrite::Done)
}

/// The bytes from `address` to the end of the constant array that it points into.
fn constant_bytes<'a>(body: &Body, symbols: &'a Symbols, address: Value) -> Option<&'a [u8]> {
    let (cx, found) = (symbols.cx(), body.offset_from_base(address));
    let mut content = symbols.constant_content(cx.as_symbol(found.base)?)?;
    let start = usize::try_from(found.bytes).ok()?;
    if let Some(Constant::Aggregate(members)) = cx.as_constant(content) {
        content = *members.first()?;
    }
    match cx.as_constant(content)? {
        Constant::Bytes(bytes) => bytes.get(start..),
        Constant::Zero if (start as u64) < cx.layout(cx.constant_type(content)?)?.size => {
            Some(&[0])
        }
        _ => None,
    }
}

/// The constant string at `address`, with its terminator.
fn constant_string<'a>(body: &Body, symbols: &'a Symbols, address: Value) -> Option<&'a [u8]> {
    let bytes = constant_bytes(body, symbols, address)?;
    Some(&bytes[..=bytes.iter().position(|&byte| byte == 0)?])
}

fn unaligned(address: Value) -> Aligned {
    Aligned { address, align: 1 }
}

fn is_only_tested_for_zero(body: &Body, op: Op) -> bool {
    body.users(body.result(op)).all(|user| {
        body.as_icmp(body.result(user)).is_some_and(|(predicate, _, right)| {
            predicate.is_equality() && body.cx().is_zero(right)
        })
    })
}

/// Hides from the debugger a result that is to keep nothing but whether it is zero.
fn forget_result(body: &mut Body, op: Op) {
    body.replace_debug_uses(body.result(op), body.cx().poison(body.result_type(op)));
}

fn library_call(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (cx, symbols, ty) = (r.cx, r.symbols, r.result_type(op));
    let known = LibraryFunction::called_by(r, symbols, r.function, op)
        .filter(|_| r.flags(op).tail() != Tail::Must)?;
    let mut args: SmallVec<[Value; 4]> = r.operands(op)[1..].into();
    let mut name = known.name;
    if let Some(unchecked) = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("_chk")) {
        let room = cx.as_int(args.pop()?)?;
        let needed = match args[..] {
            [_, _, length] => cx.as_u64(length),
            _ => constant_string(r, symbols, args[1]).map(|text| text.len() as u64),
        };
        name =
            (room.is_all_ones() || u128::from(needed?) <= room.unsigned()).then_some(unchecked)?;
    }
    let site = Site::before(op);
    Some(Rewrite::Replace(match (name, &args[..]) {
        ("memcpy" | "memmove", &[to, from, length]) => {
            intrinsics::copy(
                r,
                symbols,
                site,
                [to, from].map(unaligned),
                length,
                name == "memmove",
            );
            to
        }
        ("memset", &[to, byte, length]) => {
            let byte = r.cast(Opcode::TRUNC, byte, Type::I8);
            intrinsics::fill(r, symbols, site, unaligned(to), byte, length);
            to
        }
        ("strcpy", &[to, from]) if may_call_builtin(symbols, r.function, "memcpy") => {
            let size = constant_string(r, symbols, from)?.len() as u64;
            intrinsics::memcpy(r, symbols, site, unaligned(to), unaligned(from), size);
            to
        }
        ("strlen", &[text]) => match constant_string(r, symbols, text) {
            Some(text) => cx.uint(ty, text.len() as u64 - 1),
            None if !r.has_no_uses(op) && is_only_tested_for_zero(r, op) => {
                forget_result(r, op);
                first_byte(r, op, text)
            }
            None => return None,
        },
        ("strchr", &[text, wanted]) => {
            let wanted = cx.as_u64(wanted)? as u8;
            match constant_string(r, symbols, text)?.iter().position(|&byte| byte == wanted) {
                Some(position) => {
                    Builder::before(r, cx, op).offset(text, position as i64, Flags::INBOUNDS)
                }
                None => cx.zero(ty),
            }
        }
        ("strcmp", &[left, right]) => compare_strings(r, op, [left, right], u64::MAX)?,
        ("strncmp", &[left, right, limit]) => {
            compare_strings(r, op, [left, right], cx.as_u64(limit)?)?
        }
        ("memcmp" | "bcmp", &[left, right, length]) => {
            match compare_memory(r, op, [left, right], length) {
                Some(value) => value,
                None => return (name == "memcmp").then(|| call_bcmp(r, op))?,
            }
        }
        ("abs" | "labs" | "llabs", &[number]) if r.ty(number) == ty => {
            r.build(NewOp::new(Opcode::ABS, ty, &[number]).flags(Flags::NSW))
        }
        ("free", &[object]) if cx.is_zero(object) => {
            r.erase(op);
            return Some(Rewrite::Done);
        }
        _ => return None,
    }))
}

fn first_byte(r: &mut Rewriter<'_>, op: Op, address: Value) -> Value {
    let (cx, ty) = (r.cx, r.result_type(op));
    let byte = Builder::before(r, cx, op).load(Type::I8, unaligned(address));
    r.cast(Opcode::ZEXT, byte, ty)
}

fn order_of(body: &Body, left: &[u8], right: &[u8]) -> Value {
    body.cx().int(Type::I32, Int::from_signed(32, left.cmp(right) as i128))
}

/// Compares where at most the first byte matters.
fn compare_trivially(
    r: &mut Rewriter<'_>,
    op: Op,
    [left, right]: [Value; 2],
    length: u64,
) -> Option<Value> {
    if left == right || length == 0 {
        return Some(r.cx.zero(Type::I32));
    }
    (length == 1).then(|| {
        let [left, right] = [left, right].map(|address| first_byte(r, op, address));
        r.binary(Opcode::SUB, Flags::NSW, left, right)
    })
}

fn compare_strings(r: &mut Rewriter<'_>, op: Op, sides: [Value; 2], limit: u64) -> Option<Value> {
    let cut = |text: &'_ [u8]| text.len().min(limit.try_into().unwrap_or(usize::MAX));
    let texts =
        sides.map(|side| constant_string(r, r.symbols, side).map(|text| &text[..cut(text)]));
    if let [Some(left), Some(right)] = texts {
        return Some(order_of(r, left, right));
    }
    let length = texts.iter().flatten().map(|text| text.len() as u64).fold(limit, u64::min);
    compare_trivially(r, op, sides, length)
}

fn compare_memory(r: &mut Rewriter<'_>, op: Op, sides: [Value; 2], length: Value) -> Option<Value> {
    let (cx, size) = (r.cx, r.cx.as_u64(length)?);
    let known = sides.map(|side| constant_bytes(r, r.symbols, side)?.get(..size.try_into().ok()?));
    if let [Some(left), Some(right)] = known {
        return Some(order_of(r, left, right));
    }
    if let Some(value) = compare_trivially(r, op, sides, size) {
        return Some(value);
    }
    let ty = word_for(r, length).filter(|_| is_only_tested_for_zero(r, op))?;
    cx.data_layout().native_widths.contains(&cx.int_width(ty)?).then_some(())?;
    forget_result(r, op);
    let words = sides.map(|side| Builder::before(r, cx, op).load(ty, unaligned(side)));
    let flags = Flags::NONE.with_int_predicate(IntPredicate::Ne);
    let differs = r.build(NewOp::new(Opcode::ICMP, Type::I1, &words).flags(flags));
    Some(r.cast(Opcode::ZEXT, differs, Type::I32))
}

/// Where the order is not needed, `bcmp` is quicker. `inferattrs` declares it if the target has it.
fn call_bcmp(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let bcmp = r.symbols.lookup(r.cx.name("bcmp"))?;
    LibraryFunction::of(r.symbols, bcmp)?;
    let is_allowed = may_call_builtin(r.symbols, r.function, "bcmp")
        && r.symbols[bcmp].as_function()?.convention == r.cx.call_props(r.props(op))?.convention;
    let address = r.symbols.address(bcmp);
    (is_allowed && is_only_tested_for_zero(r, op)).then(|| {
        forget_result(r, op);
        r.set_operand(op, 0, address);
        Rewrite::Done
    })
}
