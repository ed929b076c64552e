//! Joins adjacent stores of one repeated byte into a fill.

use lapidary_analysis::{BulkOp, may_call_builtin};
use lapidary_ir::{
    Accesses, Body, Dict, Effects, Intrinsic, Name, Op, Opcode, Symbol, Symbols, Type, Value,
};

use crate::edit::builder::aligned_argument;
use crate::edit::intrinsics::{self, Aligned, Site};

/// Fewer bytes than this are left to the code generator, which joins stores without losing their types.
const MIN_BYTES: u64 = 32;

/// A store or a fill at a constant distance from the base of its run.
#[derive(Clone, Copy)]
struct Piece {
    op: Op,
    to: Aligned,
    start: i64,
    end: i64,
    /// The constant that all its bytes are.
    byte: Option<Value>,
}

fn repeated_byte(body: &Body, value: Value, size: u64) -> Option<Value> {
    let cx = body.cx();
    let is_integral = cx
        .address_space(cx.scalar_type(body.ty(value)))
        .is_none_or(|space| cx.data_layout().is_integral(space));
    if !value.is_const() || !is_integral || cx.bit_size(body.ty(value)) != Some(8 * size) {
        return None;
    }
    if cx.is_zero(value) {
        return Some(cx.uint(Type::I8, 0));
    }
    let number = cx.as_int(value)?;
    let byte = number.unsigned() & 0xff;
    (number == number.with_bits(byte * (u128::MAX / 0xff))).then(|| cx.uint(Type::I8, byte as u64))
}

fn piece(body: &Body, symbols: &Symbols, op: Op) -> Option<(Value, Piece)> {
    let cx = body.cx();
    let (to, size, byte) = if body.opcode(op) == Opcode::STORE {
        let access = cx.registry().interface::<Accesses>().get(Opcode::STORE)?.0(body, op)?;
        let size = cx.layout(access.ty)?.store_size;
        let to = Aligned { address: access.base, align: body.flags(op).align()? };
        let is_plain =
            body.notes(op) == Dict::EMPTY || !cx.has_attr(body.notes(op), Name::NONTEMPORAL);
        (to, size, repeated_byte(body, access.stored?, size).filter(|_| is_plain))
    } else {
        let fill = BulkOp::of(body, symbols, op).filter(|bulk| bulk.kind == Intrinsic::Memset)?;
        (
            aligned_argument(body, symbols, op, 0),
            cx.as_u64(fill.length)?,
            Some(fill.from).filter(|byte| byte.is_const()),
        )
    };
    let found = body.offset_from_base(to.address);
    Some((
        found.base,
        Piece { op, to, start: found.bytes, end: found.bytes.checked_add_unsigned(size)?, byte },
    ))
}

/// Returns the number of fills made.
pub(super) fn join_stores(body: &mut Body, symbols: &Symbols, function: Symbol) -> usize {
    if !may_call_builtin(symbols, function, "memset") {
        return 0;
    }
    let (mut made, mut run, mut base) = (0, Vec::new(), None);
    for block in body.all_blocks() {
        let mut next = body.first_op(block);
        while let Some(op) = next {
            next = body.next_op(op);
            let found = piece(body, symbols, op);
            let ends_run = match found {
                Some((other, _)) => base.replace(other) != Some(other),
                None => {
                    next.is_none()
                        || !run.is_empty()
                            && body.effects(symbols, op) - Effects::PARTIAL != Effects::empty()
                }
            };
            if ends_run {
                made += join_run(body, symbols, &mut run);
                run.clear();
            }
            run.extend(found.map(|(_, piece)| piece));
        }
    }
    made
}

/// Joins writes with one base and nothing between them. If none overlap, their order is free.
fn join_run(body: &mut Body, symbols: &Symbols, run: &mut [Piece]) -> usize {
    run.sort_by_key(|piece| piece.start);
    if run.windows(2).any(|pair| pair[0].end > pair[1].start) {
        return 0;
    }
    let mut made = 0;
    for group in
        run.chunk_by(|first, second| first.end == second.start && first.byte == second.byte)
    {
        let size = group[group.len() - 1].end.abs_diff(group[0].start);
        let Some(byte) = group[0].byte.filter(|_| group.len() > 1 && size >= MIN_BYTES) else {
            continue;
        };
        let last = group
            .iter()
            .map(|piece| piece.op)
            .max_by_key(|&op| body.order(op))
            .unwrap_or(group[0].op);
        intrinsics::memset(body, symbols, Site::before(last), group[0].to, byte, size);
        group.iter().for_each(|piece| body.erase(piece.op));
        made += 1;
    }
    made
}
