//! Decides which values are computed in the statements that use them, and which need a scalar.
//!
//! It goes through the region backwards, so that it knows all the statements that need a value by
//! the time it comes to it.

use lapidary_analysis::BulkOp;
use lapidary_analysis::affine::{Atom, Obstacle, Polynomial, Test};
use lapidary_ir::{Intrinsic, Op, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Base, Survey};
use crate::build::Source;
use crate::detect::is_hint;

/// The most statements that may repeat one load.
const MOST_REPEATS: usize = 16;

/// How statements get a value.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// It is computed before the loops.
    Invariant(usize),
    /// It has the low bits of an affine function.
    Index(Polynomial),
    /// This op loads it.
    Read(Op),
    /// This op computes it.
    Compute(Op),
    /// It is an argument where branches on data meet.
    Choice,
    /// It is an argument that each way to it assigns.
    Assigned,
}

/// Something that a scalar holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Variable {
    Value(Value),
    /// What the exit of the region gets at this position.
    Result(usize),
}

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    /// A part, and a position in it. Arguments come first, then the ops, then the ways.
    at: (usize, usize),
    within: Option<usize>,
}

/// What the statements of a region compute.
#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) kinds: FxHashMap<Value, Kind>,
    /// The values that a statement of their own writes to a scalar, where they are defined.
    pub(crate) kept: FxHashSet<Value>,
    /// The arguments of loops that need a scalar.
    carried: Vec<Value>,
    /// The statements that need each value.
    sites: FxHashMap<Value, Vec<Site>>,
}

impl Survey<'_> {
    pub(super) fn find_uses(&mut self, source: &Source) -> Result<(), Obstacle> {
        let (body, outline, writes) = (self.body, self.outline, self.touches.len());
        // What a loop hands to its next iteration comes after the argument that needs it. So each
        // round starts from the arguments that the last one found to be needed.
        loop {
            let carried = self.uses.carried.clone();
            carried.iter().for_each(|&arg| self.assign(arg));
            source.escaping.iter().for_each(|&value| self.keep_unless_known(value));
            for &way in outline.parts.last().map_or(&[][..], |it| &it.ways_in) {
                outline.ways[way].values.iter().for_each(|&value| self.pass_on(way, value));
            }
            for (position, part) in outline.parts.iter().enumerate().rev() {
                let site = |index| Site { at: (position, index), within: part.within };
                for (index, &op) in part.ops.iter().enumerate().rev() {
                    self.visit(op, site(index + 1))?;
                }
                for &arg in part.args.iter().filter(|&&arg| outline.resolve(body, arg) == arg) {
                    self.settle(arg, site(0))?;
                }
            }
            if self.uses.carried.len() == carried.len() {
                return Ok(());
            }
            self.uses.kept.clear();
            self.touches.truncate(writes);
        }
    }

    fn visit(&mut self, op: Op, site: Site) -> Result<(), Obstacle> {
        let (body, part) = (self.body, site.at.0);
        if let Some(bulk) = BulkOp::of(body, self.symbols, op) {
            match bulk.kind {
                Intrinsic::Memset => self.need(bulk.from, &[site]),
                _ => _ = self.add_touch(op, false)?,
            }
            self.need_guard(self.control.guards[part], &[site]);
        } else if let Some(value) = self.affine.stored(op) {
            self.need(value, &[site]);
            self.need_guard(self.control.guards[part], &[site]);
        } else if let Some(result) =
            body.results(op).next().filter(|_| !is_hint(body, self.symbols, op))
        {
            if !body.effects(self.symbols, op).is_removable() {
                self.keep(result);
            }
            self.settle(result, site)?;
        }
        Ok(())
    }

    /// Decides on a value, now that all its uses are known.
    fn settle(&mut self, value: Value, home: Site) -> Result<(), Obstacle> {
        let mut sites = self.uses.sites.remove(&value).unwrap_or_default();
        if sites.is_empty() && !self.uses.kept.contains(&value) {
            return Ok(());
        }
        let kind = self.kind(value);
        let around =
            |site: &Site| std::iter::successors(site.within, |&it| self.outline.loops[it].parent);
        let stays_inside =
            home.within.is_none_or(|own| sites.iter().all(|it| around(it).any(|it| it == own)));
        let is_used_once = matches!(sites[..], [only] if only.within == home.within);
        let may_repeat = stays_inside && sites.len() <= MOST_REPEATS;
        let is_movable = match kind {
            Kind::Read(op) => {
                let base = self.add_touch(op, false)?;
                may_repeat && sites.iter().all(|&it| !self.is_written(base, home, it))
            }
            Kind::Compute(op) => is_used_once || may_repeat && self.is_cast(op),
            _ => is_used_once,
        };
        match kind {
            Kind::Assigned if self.outline.loop_headed_by(home.at.0).is_some() => {
                if !self.uses.carried.contains(&value) {
                    self.uses.carried.push(value);
                }
            }
            Kind::Assigned => self.assign(value),
            Kind::Invariant(_) | Kind::Index(_) if !self.uses.kept.contains(&value) => {}
            _ if is_movable && !self.uses.kept.contains(&value) => {}
            _ => {
                self.uses.kept.insert(value);
                sites = vec![home];
                self.need_guard(self.control.guards[home.at.0], &sites);
            }
        }
        match kind {
            Kind::Compute(op) => {
                self.body.operands(op).iter().for_each(|&it| self.need(it, &sites))
            }
            Kind::Choice => {
                for (way, incoming) in self.outline.incoming(value) {
                    self.need(incoming, &sites);
                    self.need_way(way, &sites);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn is_cast(&self, op: Op) -> bool {
        use Opcode as O;
        matches!(
            self.body.opcode(op),
            O::SEXT | O::ZEXT | O::TRUNC | O::FPEXT | O::SITOFP | O::UITOFP | O::BITCAST
        )
    }

    /// Whether an array is written after a load from it, and before a statement has used that for the last time.
    fn is_written(&self, base: Base, load: Site, user: Site) -> bool {
        let outline = self.outline;
        let around = std::iter::successors(user.within, |&it| outline.loops[it].parent);
        let repeated = around.take_while(|&it| Some(it) != load.within).last();
        let until = repeated.map_or(user.at, |it| (outline.loops[it].parts.end, 0));
        self.touches.iter().filter(|it| it.is_write && it.base == base).any(|store| {
            outline
                .place_of(store.op)
                .is_none_or(|(part, index)| (load.at..until).contains(&(part, index + 1)))
        })
    }

    /// Gives an argument a scalar, which the ways to it write.
    fn assign(&mut self, arg: Value) {
        self.uses.kept.insert(arg);
        self.outline.incoming(arg).into_iter().for_each(|(way, value)| self.pass_on(way, value));
    }

    /// Prepares the copy of a value on a way. It is computed where the source computes it.
    fn pass_on(&mut self, way: usize, value: Value) {
        let (outline, from) = (self.outline, self.outline.ways[way].from);
        let site = match outline.loop_left_by(way).map(|it| &outline.loops[it]) {
            Some(left) => Site { at: (left.parts.end - 1, usize::MAX), within: left.parent },
            None => Site { at: (from, usize::MAX), within: outline.parts[from].within },
        };
        self.keep_unless_known(value);
        self.need_way(way, &[site]);
    }

    /// Gives a value a scalar, unless it can be computed anywhere.
    fn keep_unless_known(&mut self, value: Value) {
        let value = self.outline.resolve(self.body, value);
        if !matches!(self.kind(value), Kind::Invariant(_) | Kind::Index(_)) {
            self.keep(value);
        }
    }

    fn keep(&mut self, value: Value) {
        let value = self.outline.resolve(self.body, value);
        self.kind(value);
        if self.outline.home(self.body, value).is_some() {
            self.uses.kept.insert(value);
        }
    }

    fn need(&mut self, value: Value, sites: &[Site]) {
        let value = self.outline.resolve(self.body, value);
        self.kind(value);
        let known = self.uses.sites.entry(value).or_default();
        known.extend(sites);
        known.sort_unstable();
        known.dedup();
    }

    fn need_way(&mut self, way: usize, sites: &[Site]) {
        self.need_test(way, sites);
        self.need_guard(self.control.guards[self.outline.ways[way].from], sites);
    }

    fn need_test(&mut self, way: usize, sites: &[Site]) {
        if let (None, &Test::Is(condition, _)) =
            (&self.control.conditions[way], &self.outline.ways[way].test)
        {
            self.need(condition, sites);
        }
    }

    fn need_guard(&mut self, guard: Option<usize>, sites: &[Site]) {
        let (mut pending, mut seen) = (Vec::from_iter(guard), FxHashSet::default());
        while let Some(part) = pending.pop() {
            for &way in self.outline.parts[part].ways_in.iter().filter(|&&way| seen.insert(way)) {
                self.need_test(way, sites);
                pending.extend(self.control.guards[self.outline.ways[way].from]);
            }
        }
    }

    fn kind(&mut self, value: Value) -> Kind {
        if let Some(known) = self.uses.kinds.get(&value) {
            return known.clone();
        }
        let kind = self.classify(value);
        self.uses.kinds.insert(value, kind.clone());
        kind
    }

    fn classify(&mut self, value: Value) -> Kind {
        let (body, outline) = (self.body, self.outline);
        // A load that is only data stays in the loops, where it needs no test.
        let is_free = |this: &Self, id| {
            let mut ops = this.ingredients([id]).into_iter().filter_map(|it| this.op_of(it));
            ops.all(|op| {
                let runs_surely = this.control.guards[this.part_of(op)].is_none();
                this.is_harmless(op)
                    || runs_surely && body.opcode(op) == Opcode::CALL && this.errors_agree()
            })
        };
        if let Some(id) = self.affine.invariant_of(value).filter(|&id| is_free(self, id)) {
            return Kind::Invariant(id);
        }
        let op = body.defining_op(value).filter(|&op| body.regions(op).is_empty());
        let part = outline.home(body, value).unwrap_or(0);
        if let Some(at) = op.or(outline.loops.first().map(|it| it.op))
            && let Ok(found) = self.affine.bits(value, at)
            && found.answer.is_affine()
            && (op.is_none()
                || found.fits.is_empty()
                    && found.answer.atoms().all(|it| matches!(it, Atom::Counter(_))))
        {
            self.fits.extend(found.fits);
            return Kind::Index(found.answer);
        }
        let ways = &outline.parts[part].ways_in;
        let base = outline.parts[part].dominator.and_then(|it| self.control.guards[it]);
        let is_tested = |&way: &usize| {
            self.control.conditions[way].is_none()
                || self.control.guards[outline.ways[way].from] != base
        };
        match op {
            Some(op)
                if matches!(
                    body.opcode(op),
                    Opcode::LOAD | Opcode::MEMREF_LOAD | Opcode::AFFINE_LOAD
                ) =>
            {
                Kind::Read(op)
            }
            Some(op) => Kind::Compute(op),
            None if outline.loop_headed_by(part).is_none() && ways.iter().any(is_tested) => {
                Kind::Choice
            }
            None => Kind::Assigned,
        }
    }
}
