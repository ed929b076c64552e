//! Simplifies the values that any op hands through its regions, by the region interfaces alone.

use lapidary_ir::{Body, Def, Handle, Op, Value};
use lapidary_pass::{ANY_WITH_REGIONS, Rewrite, Rewriter};
use smallvec::{SmallVec, smallvec};

use super::{Rules, is_from_outside};

pub(super) const RULES: Rules = &[("Carried values simplified", simplify, &[ANY_WITH_REGIONS])];

/// How often the search for invariant values goes round before it gives up.
const MAX_ROUNDS: usize = 16;

/// How many earlier receivers each is compared with.
const MAX_TWINS: usize = 16;

type List<T> = SmallVec<[T; 16]>;

/// A result of the op, or an argument of one of its regions.
struct Receiver {
    value: Value,
    /// What each transfer gives it.
    given: SmallVec<[Value; 4]>,
    /// Whether the op makes it on some way.
    is_made: bool,
}

struct Carried {
    op: Op,
    /// The results, then the arguments of each region.
    receivers: SmallVec<[Receiver; 8]>,
    /// Where the arguments of each region start.
    starts: SmallVec<[usize; 4]>,
    /// Each place with the first of its operands that is handed on, sorted.
    places: SmallVec<[(usize, usize); 4]>,
}

fn simplify(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let carried = Carried::of(body, op)?;
    let changed = carried.forward_invariants(body)
        || carried.merge_equals(body)
        || carried.remove_unused(body);
    changed.then_some(Rewrite::Done)
}

impl Carried {
    /// Nothing if the op hands on no value.
    fn of(body: &Body, op: Op) -> Option<Self> {
        let transfers = body.all_transfers(op);
        transfers.iter().find(|(_, transfer)| !transfer.passed.is_empty())?;
        let blank = |value| Receiver { value, given: SmallVec::new(), is_made: false };
        let (receivers, starts, places) =
            (body.results(op).map(blank).collect(), smallvec![], smallvec![]);
        let mut carried = Self { op, receivers, starts, places };
        for &region in body.regions(op) {
            carried.starts.push(carried.receivers.len());
            let args = body.entry_of(region).map_or(&[][..], |entry| body.block_args(entry));
            carried.receivers.extend(args.iter().copied().map(blank));
        }
        for (from, transfer) in &transfers {
            carried.places.extend(
                (!transfer.passed.is_empty()).then(|| (from.index(), transfer.passed.start)),
            );
            for (index, value) in transfer.receivers(body, op).into_iter().enumerate() {
                let position = carried.position(body, value)?;
                let receiver = &mut carried.receivers[position];
                match transfer.operand_for(index) {
                    Some(operand) => receiver.given.push(body.operand(*from, operand)),
                    None => receiver.is_made = true,
                }
            }
        }
        carried.places.sort_unstable();
        Some(carried)
    }

    /// The position of a value among the receivers, if it is one.
    fn position(&self, body: &Body, value: Value) -> Option<usize> {
        match body.def(value) {
            Def::Result(op, index) if op == self.op => Some(index as usize),
            Def::Arg(block, index) if body.is_entry(block) => {
                let region =
                    body.regions(self.op).iter().position(|&it| it == body.region_of(block))?;
                Some(self.starts[region] + index as usize)
            }
            _ => None,
        }
    }

    /// A receiver that can only ever be one value from outside is that value.
    fn forward_invariants(&self, body: &mut Body) -> bool {
        // Nothing until something reaches a receiver, and `Some(None)` once two values have.
        let mut known: List<Option<Option<Value>>> =
            self.receivers.iter().map(|it| it.is_made.then_some(None)).collect();
        let has_settled = (0..MAX_ROUNDS).any(|_| {
            let mut settled = true;
            for (at, receiver) in self.receivers.iter().enumerate().rev() {
                for &given in &receiver.given {
                    let arriving = match self.position(body, given) {
                        Some(source) => known[source],
                        None => Some(is_from_outside(body, self.op, given).then_some(given)),
                    };
                    let Some(arriving) = arriving else { continue };
                    let joined = arriving.filter(|_| known[at].is_none_or(|old| old == arriving));
                    settled &= known[at].replace(joined) == Some(joined);
                }
            }
            settled
        });
        let mut changed = false;
        for (receiver, known) in self.receivers.iter().zip(known).filter(|_| has_settled) {
            if let Some(value) = known.flatten().filter(|_| !body.is_unused(receiver.value)) {
                body.replace_all_uses(receiver.value, value);
                changed = true;
            }
        }
        changed
    }

    /// Two results, or two arguments of one region, that are always given the same values are one.
    fn merge_equals(&self, body: &mut Body) -> bool {
        let mut changed = false;
        for (at, later) in self.receivers.iter().enumerate() {
            let is_open =
                |it: &Receiver| !it.is_made && !it.given.is_empty() && !body.is_unused(it.value);
            let is_twin = |earlier: &&Receiver| {
                earlier.given == later.given
                    && is_open(earlier)
                    && is_open(later)
                    && body.defining_block(earlier.value) == body.defining_block(later.value)
            };
            if let Some(twin) =
                self.receivers[at.saturating_sub(MAX_TWINS)..at].iter().find(is_twin)
            {
                body.replace_all_uses(later.value, twin.value);
                changed = true;
            }
        }
        changed
    }

    /// Receivers that are only handed on, to others of their kind, go.
    fn remove_unused(&self, body: &mut Body) -> bool {
        let is_handed_on = |slot| {
            let place = self.places.binary_search_by_key(&body.user(slot).index(), |place| place.0);
            place.is_ok_and(|place| body.use_index(slot) >= self.places[place].1)
        };
        let mut needed: List<bool> = (self.receivers.iter())
            .map(|it| it.is_made || !body.uses(it.value).all(is_handed_on))
            .collect();
        let mut pending: List<usize> = (0..needed.len()).filter(|&at| needed[at]).collect();
        while let Some(at) = pending.pop() {
            let sources = self.receivers[at].given.iter().filter_map(|&it| self.position(body, it));
            pending.extend(sources.filter(|&source| !std::mem::replace(&mut needed[source], true)));
        }
        let idle = self.receivers.iter().zip(needed).filter(|(_, needed)| !needed);
        let mut idle: List<usize> = idle.map(|(receiver, _)| receiver.value.index()).collect();
        idle.sort_unstable();
        !idle.is_empty()
            && body.remove_carried_values(self.op, |it| idle.binary_search(&it.index()).is_ok()) > 0
    }
}
