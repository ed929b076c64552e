//! How a loop's loads and stores move through memory, and how many iterations may run at once.
//!
//! Vector code makes each access for all its lanes before the next access. That is wrong only if a
//! later access meets what an earlier one touches in a later iteration of the same group.

use lapidary_analysis::{AliasAnalysis, Iteration, Scev, is_always_readable};
use lapidary_ir::{Op, Opcode, Symbols, VectorShape};
use rustc_hash::FxHashMap;

use super::groups::{self, Group};
use super::plan::{Refusal, always_runs};
use crate::edit::lanes::lane_bits;
use crate::loops::{LoopShape, LoopUnit};

/// The most iterations that ever run at once.
pub(super) const MAX_LANES: u32 = 128;

/// The most accesses in a loop, and the most tests for overlap before it.
const MAX_ACCESSES: usize = 96;
const MAX_CHECKS: usize = 24;

/// The longest step, in bytes, of an access whose extent is tested.
const MAX_CHECKED_STEP: i128 = 1 << 16;

/// An address that moves by the same number of bytes in each iteration, perhaps by none.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Walk {
    pub(super) start: Scev,
    pub(super) step: Scev,
    /// The step, if it is a constant.
    pub(super) stride: Option<i128>,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) size: i128,
    pub(super) walk: Option<Walk>,
    /// Whether it must leave out the lanes in which its block does not run.
    pub(super) is_masked: bool,
    pub(super) is_store: bool,
}

impl Access {
    pub(super) fn stride(self) -> Option<i128> {
        self.walk?.stride
    }

    /// Whether its lanes lie side by side, upwards or downwards.
    pub(super) fn is_dense(self) -> bool {
        self.stride().map(i128::abs) == Some(self.size)
    }
}

/// What must be tested before the vector loop may run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Check {
    /// The later of two dense accesses of this size is not just ahead of the earlier, by `lead` bytes.
    Lead { lead: Scev, size: i128 },
    /// The ranges of these lengths share no byte. `gap` leads from the first's start to the second's.
    Apart { gap: Scev, lengths: [Scev; 2] },
}

pub(super) struct Memory {
    pub(super) accesses: FxHashMap<Op, Access>,
    pub(super) groups: Vec<Group>,
    pub(super) checks: Vec<Check>,
    pub(super) most_lanes: u32,
}

impl Memory {
    /// `ops` are the loop's loads and stores, in order, and `count` how often it goes round.
    pub(super) fn of(
        unit: &mut LoopUnit,
        symbols: &Symbols,
        shape: &LoopShape,
        ops: &[Op],
        count: Scev,
        registers: VectorShape,
    ) -> Result<Self, Refusal> {
        (ops.len() <= MAX_ACCESSES).then_some(()).ok_or("it has too many accesses")?;
        let aliases = unit.aliases(symbols, shape);
        let mut found: Vec<Access> =
            ops.iter().map(|&op| describe(unit, &aliases, shape, op)).collect::<Result<_, _>>()?;
        let certain: Vec<Access> =
            found.iter().copied().filter(|access| !access.is_masked).collect();
        for access in &mut found {
            let is_same = |other: &Access| {
                other.walk.is_some() && (other.walk, other.size) == (access.walk, access.size)
            };
            access.is_masked &= access.is_store || !certain.iter().any(is_same);
            if access.is_masked && !(registers.masks && access.is_dense()) {
                return Err("it has a conditional access that the target cannot mask");
            }
            if access.is_store && access.stride() == Some(0) {
                return Err("it stores to the same place each time");
            }
        }
        let mut memory = Self {
            accesses: ops.iter().copied().zip(found.iter().copied()).collect(),
            groups: groups::find(unit, &aliases, shape, ops, &found),
            checks: Vec::new(),
            most_lanes: MAX_LANES,
        };
        for (later, earlier) in
            (0..ops.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier)))
        {
            let (body, contains) = (&unit.body, |block| unit.contains(shape, block));
            let places =
                aliases.location(body, ops[earlier]).zip(aliases.location(body, ops[later]));
            let may_meet = || {
                places.is_none_or(|(first, second)| {
                    aliases.may_alias(body, first, second, Iteration::Of(&contains))
                })
            };
            if (found[earlier].is_store || found[later].is_store) && may_meet() {
                memory.keep_order(unit, symbols, found[earlier], found[later], count)?;
            }
        }
        Ok(memory)
    }

    pub(super) fn group_of(&self, op: Op) -> Option<&Group> {
        self.groups.iter().find(|group| group.contains(&op))
    }

    fn keep_order(
        &mut self,
        unit: &mut LoopUnit,
        symbols: &Symbols,
        earlier: Access,
        later: Access,
        count: Scev,
    ) -> Result<(), Refusal> {
        const UNKNOWN: Refusal =
            "a store may meet an access whose addresses follow no known pattern";
        let ((first, stride), (second, other_stride)) = earlier
            .walk
            .zip(earlier.stride())
            .zip(later.walk.zip(later.stride()))
            .ok_or(UNKNOWN)?;
        let mut evolution = unit.evolution(symbols);
        let gap = evolution.subtract(second.start, first.start);
        let check = match evolution.as_number(gap) {
            Some(gap) if stride == other_stride && stride.abs() <= MAX_CHECKED_STEP => {
                let meets = |ahead: &u32| {
                    (1 - earlier.size..later.size).contains(&(i128::from(*ahead) * stride - gap))
                };
                self.most_lanes = (1..self.most_lanes).find(meets).unwrap_or(self.most_lanes);
                return (self.most_lanes > 1)
                    .then_some(())
                    .ok_or("each iteration depends on the one before");
            }
            _ if stride == other_stride && earlier.is_dense() && later.is_dense() => {
                Check::Lead { lead: evolution.scale(gap, stride.signum()), size: earlier.size }
            }
            _ if stride.abs().max(other_stride.abs()) > MAX_CHECKED_STEP => return Err(UNKNOWN),
            // Skipped lanes need not exist, so a loop can outrun a small address space and wrap its extent.
            _ if (earlier.is_masked || later.is_masked) && evolution.width(gap) < 64 => {
                return Err("the extent of a conditional access may not fit in an address");
            }
            _ => {
                let count = evolution.truncate(count, evolution.width(gap));
                let [(low, length), (other_low, other_length)] =
                    [(stride, earlier.size), (other_stride, later.size)].map(|(stride, size)| {
                        let reach = evolution.scale(count, stride.abs());
                        (evolution.scale(count, stride.min(0)), evolution.offset(reach, size))
                    });
                let gap =
                    evolution.sum(evolution.width(gap), 0, &[(1, gap), (1, other_low), (-1, low)]);
                Check::Apart { gap, lengths: [length, other_length] }
            }
        };
        if !self.checks.contains(&check) {
            self.checks.push(check);
        }
        (self.checks.len() <= MAX_CHECKS)
            .then_some(())
            .ok_or("too many of its accesses may overlap")
    }
}

fn describe(
    unit: &mut LoopUnit,
    aliases: &AliasAnalysis<'_>,
    shape: &LoopShape,
    op: Op,
) -> Result<Access, Refusal> {
    let (symbols, body) = (aliases.symbols(), &unit.body);
    let access = aliases.access(body, op).ok_or("it has a volatile or atomic access")?;
    let bits = lane_bits(body.cx(), access.ty)
        .filter(|_| body.cx().address_space(body.ty(access.base)) == Some(0));
    let size = u64::from(bits.ok_or("it accesses a type that has no vectors")? / 8);
    let (address, block, is_store) =
        (access.base, body.block_of(op), body.opcode(op) == Opcode::STORE);
    let is_harmless = !is_store
        && is_always_readable(body, symbols, address, size, body.flags(op).align().unwrap_or(size));
    let is_masked = !always_runs(unit, shape, block) && !is_harmless;

    let mut evolution = unit.evolution(symbols);
    let walk = evolution.of_at(address, block).and_then(|address| {
        match evolution.is_invariant(address, shape.id) {
            true => Some((address, evolution.number(evolution.width(address), 0))),
            false => evolution.as_recurrence(address, shape.id),
        }
    });
    let walk = walk.map(|(start, step)| Walk { start, step, stride: evolution.as_number(step) });
    let walk = walk.filter(|walk| unit.can_expand(walk.start) && unit.can_expand(walk.step));
    Ok(Access { size: size.into(), walk, is_masked, is_store })
}
