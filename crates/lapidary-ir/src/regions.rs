//! The interfaces through which passes follow control and values through an op's regions.
//!
//! An op without [`RegionFlow`] is opaque: its regions may run any number of times, in any order,
//! on any arguments, and whatever they yield is used.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Body, Op, Opcode, Point, Region, Traits, Type, Value};

/// One way in which control goes on from an op with regions, or from a terminator that leaves one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Transfer {
    /// The region that is entered; none where control goes on after the op.
    pub to: Option<Region>,
    /// Which operands of the op or terminator are handed on.
    pub passed: Range<usize>,
    /// The position of the region's argument, or of the op's result, that receives the first of
    /// them. The op itself makes those that receive none, such as an induction variable.
    pub first_receiver: usize,
}

/// All the ways on from one place.
pub type Transfers = SmallVec<[Transfer; 2]>;

/// The interface of ops that do nothing with their regions but run them.
///
/// Each function takes the op, and then a place or region. A place is the op itself, for how it
/// starts, or one of its [exits](Body::region_exits). Operands are passed in, so that a caller can
/// ask what would happen with constants in their stead.
#[derive(Clone, Copy)]
pub struct RegionFlow {
    /// The ways on from a place.
    pub transfers: fn(&Body, Op, Op) -> Transfers,
    /// The position of the one that is taken, if these operands of the place decide it.
    pub taken: fn(&Body, Op, Op, &[Value]) -> Option<usize>,
    /// How often a region runs at most, each time the op runs with these operands.
    pub most_runs: fn(&Body, Op, Region, &[Value]) -> Option<u64>,
}

/// The interface of ops with [`RegionFlow`] that can hand on more values, or fewer.
///
/// What each transfer passes must be the last operands of its place, for the last receivers.
#[derive(Clone, Copy)]
pub struct CarriesValues {
    /// Whether values go in as operands and reach the regions as arguments, as in a loop. If not,
    /// they only come out, as results.
    pub into_regions: bool,
    /// Makes the op ready for one more value, as by giving a conditional its `else`.
    pub prepare: fn(&mut Body, Op),
}

impl Transfer {
    /// The arguments or results of `op` that exist once control has gone this way.
    pub fn receivers(&self, body: &Body, op: Op) -> SmallVec<[Value; 4]> {
        match self.to.and_then(|region| body.entry_of(region)) {
            Some(entry) => body.block_args(entry).into(),
            None => body.results(op).collect(),
        }
    }

    /// The position of the operand that the receiver at `index` is given.
    pub fn operand_for(&self, index: usize) -> Option<usize> {
        self.passed.clone().nth(index.checked_sub(self.first_receiver)?)
    }
}

impl Body {
    /// How control goes through the regions of an op, if that is known.
    #[inline]
    pub fn region_flow(&self, op: Op) -> Option<RegionFlow> {
        self.regions(op).first()?;
        self.cx().registry().interface().get(self.opcode(op)).copied()
    }

    /// Whether an op is a terminator that hands control back to the op around it.
    pub fn is_region_exit(&self, op: Op) -> bool {
        self.next_op(op).is_none()
            && self.edges(op).is_empty()
            && !matches!(self.opcode(op), Opcode::UNREACHABLE | Opcode::RET)
            && self.parent_op(op).is_some()
    }

    /// The terminators that hand control back from a region.
    pub fn region_exits(&self, region: Region) -> impl Iterator<Item = Op> + '_ {
        let last_ops = self.blocks(region).filter_map(|block| self.last_op(block));
        last_ops.filter(|&last| self.is_region_exit(last))
    }

    /// Every transfer of an op with the place that it leaves; none for an opaque op.
    pub fn all_transfers(&self, op: Op) -> SmallVec<[(Op, Transfer); 4]> {
        let Some(flow) = self.region_flow(op) else { return SmallVec::new() };
        let exits = self.regions(op).iter().flat_map(|&region| self.region_exits(region));
        let leaving = |from| (flow.transfers)(self, op, from).into_iter().map(move |to| (from, to));
        std::iter::once(op).chain(exits).flat_map(leaving).collect()
    }

    /// Whether a region runs no more than once each time its op does.
    pub fn runs_at_most_once(&self, region: Region) -> bool {
        let most_runs = |op| (self.region_flow(op)?.most_runs)(self, op, region, self.operands(op));
        self.region_parent(region).and_then(most_runs).is_some_and(|runs| runs <= 1)
    }

    /// Whether the ops of a region need not stand in the order of their dependences.
    pub fn is_graph_region(&self, region: Region) -> bool {
        self.region_parent(region).is_some_and(|op| self.has_traits(op, Traits::GRAPH_REGIONS))
    }

    /// How the values that an op hands on can be changed, if they can.
    pub fn carrier(&self, op: Op) -> Option<CarriesValues> {
        self.regions(op).first()?;
        let carrier = *self.cx().registry().interface().get(self.opcode(op))?;
        let mut exits = self.regions(op).iter().flat_map(|&region| self.region_exits(region));
        exits.all(|exit| self.opcode(exit) != Opcode::UNKNOWN).then_some(carrier)
    }

    /// Makes a [carrier](Self::carrier) hand on more values, and returns their results.
    ///
    /// Each comes with its type and a filler, which every place passes until the caller sets another.
    pub fn add_carried_values(&mut self, op: Op, added: &[(Type, Value)]) -> Option<Vec<Value>> {
        let carrier = self.carrier(op)?;
        (carrier.prepare)(self, op);
        let mut places = Vec::from_iter(carrier.into_regions.then_some(op));
        for region in self.regions(op).to_vec() {
            places.extend(self.region_exits(region));
            if let Some(entry) = self.entry_of(region).filter(|_| carrier.into_regions) {
                added.iter().for_each(|&(ty, _)| _ = self.add_block_arg(entry, ty));
            }
        }
        for place in places {
            let operands = self.operands(place).iter().copied().chain(added.iter().map(|it| it.1));
            self.set_operands(place, &operands.collect::<Vec<_>>());
        }
        Some(added.iter().map(|&(ty, _)| self.add_result(op, ty)).collect())
    }

    /// Removes the results and region arguments of a [carrier](Self::carrier) that `doomed` picks,
    /// with the operands that are passed to them. Their remaining uses become poison.
    ///
    /// One stays if the op makes it, or if it is given an operand that one that stays is given too.
    /// Returns how many went.
    pub fn remove_carried_values(&mut self, op: Op, doomed: impl Fn(Value) -> bool) -> usize {
        let transfers =
            if self.carrier(op).is_some() { self.all_transfers(op) } else { SmallVec::new() };
        let mut gone = rustc_hash::FxHashSet::default();
        let (mut staying, mut links) = (Vec::new(), Vec::new());
        for (from, transfer) in &transfers {
            for (index, receiver) in transfer.receivers(self, op).into_iter().enumerate() {
                let operand = transfer.operand_for(index);
                links.extend(operand.map(|operand| ((*from, operand), receiver)));
                if operand.is_some() && doomed(receiver) {
                    gone.insert(receiver);
                } else {
                    staying.push(receiver);
                }
            }
        }
        staying.iter().for_each(|receiver| _ = gone.remove(receiver));
        let mut kept_operands = rustc_hash::FxHashSet::default();
        while !gone.is_empty() {
            let before = gone.len();
            kept_operands.extend(links.iter().filter(|l| !gone.contains(&l.1)).map(|l| l.0));
            let tied = links.iter().filter(|link| kept_operands.contains(&link.0));
            tied.for_each(|link| _ = gone.remove(&link.1));
            if gone.len() == before {
                break;
            }
        }
        if gone.is_empty() {
            return 0;
        }
        let dropped: rustc_hash::FxHashSet<_> =
            links.iter().filter(|link| gone.contains(&link.1)).map(|link| link.0).collect();
        for leaving in transfers.chunk_by(|first, second| first.0 == second.0) {
            let from = leaving[0].0;
            let operands = self.operands(from).iter().enumerate();
            let kept = operands.filter(|&(index, _)| !dropped.contains(&(from, index)));
            self.set_operands(from, &kept.map(|(_, &value)| value).collect::<Vec<_>>());
        }
        for index in 0..self.regions(op).len() {
            if let Some(entry) = self.region_entry(op, index) {
                self.remove_block_args(entry, |arg| gone.contains(&arg));
            }
        }
        self.remove_results(op, |result| gone.contains(&result));
        gone.len()
    }

    /// Moves all but the terminator of a region's one block to just before `before`, with `args`
    /// in place of the block's arguments. Returns that terminator.
    pub fn hoist_region(&mut self, region: Region, args: &[Value], before: Op) -> Option<Op> {
        let block = self.entry_of(region).filter(|&entry| self.next_block(entry).is_none())?;
        let terminator = self.last_op(block)?;
        for (index, &value) in args.iter().enumerate() {
            self.replace_all_uses(self.block_args(block)[index], value);
        }
        while let Some(first) = self.first_op(block).filter(|&first| first != terminator) {
            self.move_op(first, Point::Before(before));
        }
        Some(terminator)
    }

    /// Replaces each result of an op with one of `values`, and erases the op.
    pub fn replace_results(&mut self, op: Op, values: &[Value]) {
        let results: SmallVec<[Value; 4]> = self.results(op).collect();
        for (result, &value) in results.into_iter().zip(values) {
            self.replace_all_uses(result, value);
        }
        self.erase(op);
    }
}
