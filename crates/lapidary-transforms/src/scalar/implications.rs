//! Uses what the branches on the way to an op imply.
//!
//! ```text
//! br (i <u n), body, out                 br (i <u n), body, out
//! body: j = add i, 1              =>     body: j = add nuw i, 1
//!       br (j <=u n), ok, panic                br true, ok, panic
//! ```
//!
//! Values become constants, comparisons are answered, cases that cannot happen go, and arithmetic
//! becomes cheaper or gains promises. A pointer is never replaced by another that compares equal.

use lapidary_analysis::{Facts, Range};
use lapidary_ir::{
    Body, DomTree, Flags, IntPredicate, Intrinsic, NewOp, Op, Opcode, Point, Spelling, Symbols,
    Traits, Type, Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use crate::edit::cfg::retain_cases;
use crate::edit::obstacles::is_must_tail;

pass! {
    /// Simplifies ops by the conditions and value ranges under which they run.
    pub struct Implications("conditionals-implications", "correlated-propagation") {}
    const SIMPLIFIED = "Number of simplifications made";
    const PROMISED = "Ops found not to wrap";
}

impl Pass for Implications {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let (dominators, symbols) = (cx.analysis::<DomTree>(body), cx.symbols());
        let mut facts = Facts::new(symbols, Some(cx.function()), &dominators);
        let mut switches = Vec::new();
        for &block in dominators.preorder() {
            facts.enter(body, block);
            let mut next =
                body.first_op(block).filter(|_| !body.is_graph_region(body.region_of(block)));
            while let Some(op) = next {
                next = body.next_op(op);
                cx.add(SIMPLIFIED, use_constants(body, &facts, op));
                cx.add(PROMISED, promise(body, &facts, op).map_or(0, |()| 1));
                facts.pass(body, op);
                if body.opcode(op) == Opcode::SWITCH {
                    switches
                        .extend(facts.range(body, body.operand(op, 0)).map(|range| (op, range)));
                }
                cx.add(SIMPLIFIED, simplify(body, symbols, &mut facts, op).map_or(0, |()| 1));
            }
            facts.leave(body, block, |_, _| {});
        }
        let trimmed =
            switches.into_iter().filter_map(|(switch, range)| trim_cases(body, switch, range));
        cx.add(SIMPLIFIED, trimmed.count());
        Ok(())
    }
}

/// Puts constants in the place of the inputs that are known. Returns their number.
fn use_constants(body: &mut Body, facts: &Facts<'_>, op: Op) -> usize {
    // MLIR refuses some constants, such as a step of zero, even where the op cannot run.
    let takes_any = || {
        body.spelling() == Spelling::Llvm
            || body.has_traits(op, Traits::LANEWISE)
            || body.has_traits(op, Traits::CALL)
            || body.has_traits(op, Traits::TERMINATOR)
    };
    // A marker of a lifetime names its slot.
    let stays = |source| {
        matches!(body.opcode(source), Opcode::CONSTANT | Opcode::ALLOCA)
            || is_must_tail(body, source)
    };
    let mut known = Vec::new();
    body.input_slots(op).for_each(|slot| {
        let value = body.used_value(slot);
        if let Some(constant) = facts.constant(body, value)
            && (takes_any() || body.ty(value) == Type::I1)
            && !body.defining_op(value).is_some_and(stays)
        {
            known.push((slot, constant));
        }
    });
    known.iter().for_each(|&(slot, constant)| body.set_use(slot, constant));
    known.len()
}

/// Whether the width of an op's result is the same on every target, and flags on it can be written.
fn is_llvm_integer(body: &Body, op: Op) -> bool {
    body.spelling() == Spelling::Llvm && body.cx().int_width(body.result_type(op)).is_some()
}

fn never_wraps(
    body: &Body,
    facts: &Facts<'_>,
    opcode: Opcode,
    [x, y]: [Value; 2],
    signed: bool,
) -> bool {
    let by_range = facts.range(body, x).zip(facts.range(body, y));
    by_range.is_some_and(|(x, y)| x.never_wraps(opcode, y, signed))
        || opcode == Opcode::SUB
            && !signed
            && facts.compare(body, IntPredicate::Uge, x, y) == Some(true)
}

/// Adds the promises that the ranges of the operands keep.
fn promise(body: &mut Body, facts: &Facts<'_>, op: Op) -> Option<()> {
    let (opcode, flags) = (body.opcode(op), body.flags(op));
    let kept = match (opcode, body.operands(op)) {
        (Opcode::ADD | Opcode::SUB | Opcode::MUL | Opcode::SHL, &[x, y]) => {
            let check = |flag, signed| {
                Flags::when(
                    flag,
                    flags.contains(flag) || never_wraps(body, facts, opcode, [x, y], signed),
                )
            };
            check(Flags::NUW, false) | check(Flags::NSW, true)
        }
        (Opcode::ZEXT, &[x]) => Flags::NNEG.when(facts.range(body, x)?.is_non_negative()),
        (Opcode::TRUNC, &[x]) => {
            let (wide, width) = (facts.range(body, x)?, body.cx().int_width(body.result_type(op))?);
            let fits = |extension| {
                Range::full(width).unary(extension, Flags::NONE, wide.width()).covers(wide)
            };
            Flags::NUW.when(fits(Opcode::ZEXT)) | Flags::NSW.when(fits(Opcode::SEXT))
        }
        _ => return None,
    };
    (is_llvm_integer(body, op) && !flags.contains(kept)).then(|| body.set_flags(op, flags | kept))
}

fn simplify(body: &mut Body, symbols: &Symbols, facts: &mut Facts<'_>, op: Op) -> Option<()> {
    if body.has_traits(op, Traits::LANEWISE) {
        let same = facts.constant(body, body.result(op)).or_else(|| equal_operand(body, facts, op));
        if let Some(same) = same {
            body.replace_op(op, same);
            return Some(());
        }
    }
    match body.intrinsic(symbols, op) {
        Some(Intrinsic::WithOverflow { opcode, signed }) => {
            drop_check(body, facts, op, opcode, signed)
        }
        _ if is_llvm_integer(body, op) => {
            make_unsigned(body, facts, op).or_else(|| divide_narrow(body, facts, op))
        }
        _ => None,
    }
}

/// The operand that an op gives back unchanged.
fn equal_operand(body: &Body, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (x, y) = match (body.opcode(op), body.operands(op)) {
        (Opcode::ABS, &[x]) => return facts.range(body, x)?.is_non_negative().then_some(x),
        (_, &[x, y]) => (x, y),
        _ => return None,
    };
    let holds = |predicate| facts.compare(body, predicate, x, y) == Some(true);
    let extreme = |order: IntPredicate| {
        holds(order).then_some(x).or_else(|| holds(order.swapped()).then_some(y))
    };
    match body.opcode(op) {
        Opcode::UMIN => extreme(IntPredicate::Ule),
        Opcode::UMAX => extreme(IntPredicate::Uge),
        Opcode::SMIN => extreme(IntPredicate::Sle),
        Opcode::SMAX => extreme(IntPredicate::Sge),
        Opcode::UREM => holds(IntPredicate::Ult).then_some(x),
        Opcode::AND => {
            let mask = body.cx().as_int(y)?;
            ((mask & (mask + mask.with_bits(1))).is_zero() && holds(IntPredicate::Ule)).then_some(x)
        }
        _ => None,
    }
}

/// On numbers that are not negative, the unsigned op gives the same and is cheaper.
fn make_unsigned(body: &mut Body, facts: &Facts<'_>, op: Op) -> Option<()> {
    let (opcode, flags, tested) = match body.opcode(op) {
        Opcode::SEXT => (Opcode::ZEXT, Flags::NNEG, 1),
        Opcode::ASHR => (Opcode::LSHR, body.flags(op), 1),
        Opcode::SDIV => (Opcode::UDIV, body.flags(op), 2),
        Opcode::SREM => (Opcode::UREM, Flags::NONE, 2),
        _ => return None,
    };
    let is_natural = |&operand| facts.range(body, operand).is_some_and(Range::is_non_negative);
    body.operands(op)[..tested].iter().all(is_natural).then(|| {
        body.set_opcode(op, opcode);
        body.set_flags(op, flags);
    })
}

/// Division takes longer the wider it is, so one of small numbers is done in 32 bits.
fn divide_narrow(body: &mut Body, facts: &mut Facts<'_>, op: Op) -> Option<()> {
    let (opcode @ (Opcode::UDIV | Opcode::UREM), &[x, y]) = (body.opcode(op), body.operands(op))
    else {
        return None;
    };
    let is_small = |operand| {
        facts
            .range(body, operand)
            .is_some_and(|it| it.width() > 32 && it.bounds(false).1.unsigned() <= u32::MAX.into())
    };
    (is_small(x) && is_small(y)).then_some(())?;
    let mut build = |opcode, operands: &[Value]| {
        body.insert_or_fold(
            Point::Before(op),
            NewOp::new(opcode, Type::I32, operands).located_like(body, op),
        )
    };
    let operands = [x, y].map(|operand| build(Opcode::TRUNC, &[operand]));
    let narrow = build(opcode, &operands);
    body.set_opcode(op, Opcode::ZEXT);
    body.set_flags(op, Flags::NONE);
    body.set_operands(op, &[narrow]);
    Some(())
}

/// Checked arithmetic that cannot overflow is plain arithmetic.
fn drop_check(
    body: &mut Body,
    facts: &mut Facts<'_>,
    call: Op,
    opcode: Opcode,
    signed: bool,
) -> Option<()> {
    let &[_, x, y] = body.operands(call) else { return None };
    let readers: Vec<Op> = body.users(body.result(call)).collect();
    let is_member = |&reader: &Op| body.opcode(reader) == Opcode::EXTRACTVALUE;
    (never_wraps(body, facts, opcode, [x, y], signed) && readers.iter().all(is_member))
        .then_some(())?;
    let operands = [x, y];
    let plain = NewOp::new(opcode, body.ty(x), &operands).flags(if signed {
        Flags::NSW
    } else {
        Flags::NUW
    });
    let plain = body.insert(Point::Before(call), plain.located_like(body, call));
    facts.pass(body, plain);
    for reader in readers {
        let is_number = body.cx().props_path(body.props(reader)) == [0];
        body.replace_all_uses(
            body.result(reader),
            if is_number { body.result(plain) } else { Value::FALSE },
        );
    }
    Some(())
}

fn trim_cases(body: &mut Body, switch: Op, range: Range) -> Option<()> {
    let can_happen = |&case: &Value| body.cx().as_int(case).is_none_or(|it| range.contains(it));
    let keep: Vec<bool> = body.operands(switch)[1..].iter().map(can_happen).collect();
    keep.contains(&false).then(|| retain_cases(body, switch, &keep))
}
