//! What vector code costs, in instructions, and how many lanes pay best.

use lapidary_ir::{Body, Name, Op, Opcode, Symbols, Traits, Type, VectorShape};

use super::accesses::{Access, MAX_LANES};
use super::plan::{Carried, Plan, Refusal, always_runs};
use crate::loops::{LoopShape, LoopUnit};

/// The most iterations that run at once without a pragma, since the old loop runs what is left.
const MAX_CHOSEN_LANES: u32 = 32;

/// The most that one register's worth of a loop may cost for several to go in each iteration.
const INTERLEAVE_BELOW: u32 = 20;

/// What pragmas and options ask for.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub(super) width: Option<u64>,
    pub(super) interleave: Option<u64>,
    pub(super) is_asked: bool,
}

fn bits(body: &Body, ty: Type) -> u32 {
    body.cx().bit_size(ty).unwrap_or(0) as u32
}

/// How many registers hold `lanes` values of `bits` bits.
pub(super) fn parts(registers: VectorShape, bits: u32, lanes: u32) -> u32 {
    (bits.max(8) * lanes).div_ceil(registers.bits.max(1))
}

pub(super) fn scalar_cost(body: &Body, op: Op) -> u32 {
    match body.opcode(op) {
        Opcode::GEP
        | Opcode::JUMP
        | Opcode::TRUNC
        | Opcode::FREEZE
        | Opcode::PTRTOINT
        | Opcode::INTTOPTR => 0,
        Opcode::ZEXT | Opcode::SEXT
            if body.opcode_of(body.operand(op, 0)) == Some(Opcode::LOAD) =>
        {
            0
        }
        Opcode::UDIV | Opcode::SDIV | Opcode::UREM | Opcode::SREM | Opcode::FDIV | Opcode::SQRT => {
            4
        }
        Opcode::SMIN | Opcode::SMAX | Opcode::UMIN | Opcode::UMAX | Opcode::ABS => 2,
        _ => (!body.has_traits(op, Traits::CALL)).into(),
    }
}

/// What an op that touches no memory costs in `lanes` lanes.
pub(super) fn vector_cost(body: &Body, op: Op, registers: VectorShape, lanes: u32) -> u32 {
    use Opcode as O;
    let widths = body.operands(op).iter().map(|&operand| bits(body, body.ty(operand)));
    let width = widths.fold(bits(body, body.result_type(op)), u32::max);
    let is_by_constant = body.operands(op).last().is_some_and(|last| last.is_const());
    let (one_by_one, lacks) = (lanes * (scalar_cost(body, op) + 3), !registers.is_complete);
    let is_long_integer = |ty| body.cx().int_width(ty) == Some(64);
    let each = match body.opcode(op) {
        O::FREEZE | O::BITCAST | O::PTRTOINT | O::INTTOPTR => 0,
        O::UDIV | O::SDIV | O::UREM | O::SREM if is_by_constant && width <= 32 => 8,
        O::UDIV | O::SDIV | O::UREM | O::SREM | O::FREM => return one_by_one,
        O::FLOOR | O::CEIL | O::ROUND | O::ROUNDEVEN | O::FMA if lacks => return one_by_one,
        O::FPTOSI | O::FPTOUI | O::SITOFP | O::UITOFP
            if is_long_integer(body.result_type(op))
                || is_long_integer(body.ty(body.operand(op, 0))) =>
        {
            return one_by_one;
        }
        O::CTPOP | O::CTLZ | O::CTTZ | O::BITREVERSE => 14,
        O::MUL if width == 64 || width == 8 => 7,
        O::MUL if width == 32 => {
            if lacks {
                6
            } else {
                2
            }
        }
        O::SHL | O::LSHR | O::ASHR | O::FSHL | O::FSHR
            if !is_by_constant && (lacks || width < 32) =>
        {
            10
        }
        O::ICMP | O::SMIN | O::SMAX | O::UMIN | O::UMAX | O::ABS if width == 64 => {
            if lacks {
                8
            } else {
                3
            }
        }
        O::SMIN | O::SMAX | O::UMIN | O::UMAX | O::ABS | O::SELECT | O::BSWAP if lacks => 3,
        O::ASHR if width == 64 => 3,
        O::FDIV | O::SQRT => 5,
        O::FSHL
        | O::FSHR
        | O::FPTOUI
        | O::UITOFP
        | O::MINNUM
        | O::MAXNUM
        | O::MINIMUM
        | O::MAXIMUM => 3,
        O::GEP | O::TRUNC | O::SEXT => 2,
        _ => 1,
    };
    each * parts(registers, width, lanes)
}

fn access_cost(access: Access, registers: VectorShape, lanes: u32) -> u32 {
    let whole = parts(registers, access.size as u32 * 8, lanes);
    match access.stride() {
        Some(0) => 2,
        Some(_) if access.is_masked && access.size < 4 => 4 * lanes,
        Some(stride) if access.is_dense() => {
            whole * (1 + u32::from(stride < 0) + 2 * u32::from(access.is_masked))
        }
        _ if access.walk.is_some() => 2 * lanes,
        _ => 3 * lanes,
    }
}

/// What one iteration of the old loop costs, and one of the vector loop.
fn costs(
    unit: &LoopUnit,
    shape: &LoopShape,
    plan: &Plan,
    registers: VectorShape,
    lanes: u32,
) -> (u32, u32) {
    let body = &unit.body;
    let (mut half_instructions, mut vector) = (0, 2);
    for &block in unit.blocks(shape) {
        let share = if always_runs(unit, shape, block) { 2 } else { 1 };
        for &arg in body.block_args(block).iter().filter(|arg| plan.needed.contains(arg)) {
            let merged =
                if block == shape.header { 1 } else { 2 * (body.edges_in(block).len() as u32 - 1) };
            vector += merged * parts(registers, bits(body, body.ty(arg)), lanes);
        }
        for op in body.ops(block) {
            half_instructions += share * scalar_cost(body, op);
            vector += match plan.memory.accesses.get(&op) {
                _ if !plan.needed.contains(&body.result(op)) => 0,
                Some(access) if let Some(group) = plan.memory.group_of(op) => {
                    let shuffles = if access.size < 4 && !registers.is_complete {
                        12
                    } else {
                        group.len() as u32 - 1
                    };
                    parts(registers, access.size as u32 * 8, lanes) * (1 + shuffles)
                }
                Some(&access) => access_cost(access, registers, lanes),
                None if plan.counters.contains_key(&body.result(op)) => {
                    parts(registers, bits(body, body.result_type(op)), lanes)
                }
                None => vector_cost(body, op, registers, lanes),
            };
        }
    }
    // Unrolling would save the old loop most of its test.
    ((half_instructions / 2).saturating_sub(1), vector)
}

/// How many iterations to run at once. The code generator splits vectors that are wider than a register.
pub(super) fn choose_lanes(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    plan: &Plan,
    registers: VectorShape,
    wish: Wish,
) -> Result<u32, Refusal> {
    let most_trips = unit
        .evolution(symbols)
        .max_backedge_count(shape.id)
        .map(|most| most.saturating_add((!plan.needs_last).into()));
    let limit = most_trips.unwrap_or(u64::MAX).min(plan.memory.most_lanes.min(MAX_LANES).into());
    let limit =
        1 << limit.checked_ilog2().filter(|&log| log > 0).ok_or("it runs too few iterations")?;
    let body = &unit.body;
    let reduced = plan
        .carried
        .iter()
        .zip(body.block_args(shape.header))
        .filter(|(kind, _)| matches!(kind, Carried::Reduction(_)));
    let reduced: Vec<u32> = reduced.map(|(_, &arg)| bits(body, body.ty(arg))).collect();
    let moved = plan
        .memory
        .accesses
        .values()
        .filter(|access| access.stride() != Some(0))
        .map(|access| access.size as u32 * 8);
    let widest = moved.chain(reduced.iter().copied()).fold(8, u32::max);
    let width = wish.width.unwrap_or((registers.bits / widest).max(2).into()).min(limit) as u32;

    let (scalar, vector) = costs(unit, shape, plan, registers, width);
    let trips = unit.memo.expressions.as_number(plan.count).map(|count| count as u128 + 1);
    let is_short = trips.is_none() && most_trips.is_some_and(|most| most < 16);
    let leaves_rest = plan.needs_last
        || !plan.memory.checks.is_empty()
        || trips.is_none_or(|trips| trips % u128::from(width) != 0);
    if !wish.is_asked {
        if unit.function_has(symbols, Name::MINSIZE) || unit.is_for_size(symbols) && leaves_rest {
            return Err("the function is to be small");
        }
        if 5 * vector > 4 * scalar * width || is_short {
            return Err("vectors would not be faster");
        }
    }
    let usual = match () {
        () if vector >= INTERLEAVE_BELOW || unit.is_for_size(symbols) || wish.width.is_some() => 1,
        () if registers.bits > 128 => 4,
        () => 2,
    };
    let fits = |&lanes: &u32| {
        lanes <= MAX_CHOSEN_LANES && u64::from(lanes) * 2 <= most_trips.unwrap_or(u64::MAX)
    };
    let chosen = [usual, usual / 2]
        .into_iter()
        .map(|factor| factor * width)
        .filter(|&it| it > 0)
        .find(fits)
        .unwrap_or(width);
    Ok(wish
        .interleave
        .map_or(chosen.into(), |factor| factor.saturating_mul(width.into()))
        .min(limit) as u32)
}
