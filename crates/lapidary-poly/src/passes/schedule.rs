//! Reorders loops with isl's scheduler, tiles them, and marks those for vectors and threads.
//!
//! Dependences serve as the constraints for validity, proximity and coincidence, except that the
//! steps of a reduction may change places. Each innermost permutable band of two or more loops is
//! tiled. A loop is marked only if it carries no dependence at all, and has no call that may set `errno`.

use lapidary_ir::Diagnostic;
use lapidary_isl::{
    Dim, Error, Id, Map, MultiVal, NodeKind, Result, Schedule, ScheduleConstraints, ScheduleNode,
    Set, Setting, UnionMap, UnionSet, Val,
};
use lapidary_pass::{Pass, PassResult, Setup, Statistic, pass};

use crate::dependences::{Dependences, Kind, carried_at};
use crate::machine::Machine;
use crate::model::Scop;
use crate::{ScopContext, ScopUnit};

/// The most that a coefficient or a constant of a schedule may be.
const LARGEST_TERM: i32 = 20;

/// The most that a factor may be in a dependence that also divides.
const LARGEST_FACTOR: u64 = 32;

/// The length of a strip where the processor's vectors are not known.
const USUAL_STRIP: u32 = 4;

const LARGEST_TILE: u32 = 1 << 20;

pass! {
    /// Reorders and tiles the loops of a polyhedral model with isl's scheduler.
    pub struct Reschedule("schedule", "polly-opt-isl") {
        /// Whether to find a new order. If not, or if one was imported, the present one is only marked.
        reorder: bool = true,
        /// Whether to tile.
        tile: bool = true,
        /// The length of a tile in each loop of a band, outermost first.
        tile_sizes: Vec<u32> = Vec::new(),
        /// That in the remaining loops.
        default_tile_size: u32 = 32,
        /// Whether to cut the innermost parallel loop of a band into strips, and make each a vector.
        strip_mine: bool = false,
        /// The length of a strip, or 0 for that of the processor's vectors.
        strip_length: u32 = 0,
        /// Whether to share the outermost parallel loops among threads.
        parallel: bool = false,
        /// The most operations that isl may spend on one region.
        budget: u64 = 400_000,
        /// Whether to print the model afterwards.
        print: bool = false,
    }
    const REORDERED = "Regions rescheduled";
    const TILED = "Bands tiled";
    const STRIP_MINED = "Loops cut into strips for vectors";
    const SHARED = "Loops marked for threads";
}

impl Pass<ScopUnit> for Reschedule {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let reorders = self.reorder && unit.scop().schedule.is_none();
        if unit.scop().statements.is_empty() || !(reorders || self.strip_mine || self.parallel) {
            return Ok(());
        }
        let dependences = match unit.dependences(cx) {
            Ok(dependences) => dependences,
            Err(error) => {
                unit.abandon(cx, format_args!("while finding dependences, {error}"));
                return Ok(());
            }
        };
        let (scop, strip) = (unit.scop(), self.strip(unit.scop(), cx));
        let wants_threads = self.parallel && Machine::of(cx, &unit.body).has_threads;
        let outcome = scop.isl.within(self.budget, || {
            let with_effects =
                scop.statements.iter().filter(|it| it.has_effects(&unit.body, cx.symbols()));
            let nothing = UnionSet::empty(&scop.context.get_space());
            let pinned =
                with_effects.fold(nothing, |all, it| all.union(&UnionSet::from_set(&it.domain)));
            let all = dependences.relation(scop, |_| true);
            let order = if reorders { reorder(scop, &dependences, &all)? } else { scop.order() };
            scop.isl.set(Setting::TileScaleTileLoops, 0);
            let mut shaper =
                Shaper { options: self, strip, dependences: all, pinned, done: Vec::new() };
            let schedule =
                shaper.shape(order.get_root(), wants_threads)?.get_schedule().checked()?;
            Ok::<_, Error>((schedule, shaper.done))
        });
        match outcome {
            Ok((schedule, done)) => {
                unit.set_schedule(schedule);
                let reordered = reorders.then(|| (REORDERED, "rescheduled by isl".to_owned()));
                for (statistic, message) in reordered.into_iter().chain(done) {
                    cx.count(statistic);
                    cx.remark(&unit.body, unit.anchor, || message);
                }
            }
            Err(error) => unit.abandon(cx, format_args!("while scheduling, {error}")),
        }
        super::finish(unit, cx, self, self.print)
    }

    fn initialize(&mut self, _: &Setup<'_>) -> std::result::Result<(), Diagnostic> {
        let mut sizes = self.tile_sizes.iter().chain([&self.default_tile_size]);
        if sizes.any(|size| !(1..=LARGEST_TILE).contains(size)) || self.strip_length > LARGEST_TILE
        {
            return Err(Diagnostic::new(
                None,
                format!("a tile or a strip has from 1 to {LARGEST_TILE} iterations"),
            ));
        }
        Ok(())
    }
}

impl Reschedule {
    fn strip(&self, scop: &Scop, cx: &ScopContext) -> u32 {
        let written =
            scop.statements.iter().filter_map(|it| cx.ir().bit_size(scop[it.write.array].element));
        let shape = cx.target().vector_shape(cx.ir(), cx.function_attrs());
        match (self.strip_length, shape, written.max()) {
            (0, Some(shape), Some(bits @ 8..=64)) => shape.bits / bits as u32,
            (0, ..) => USUAL_STRIP,
            (length, ..) => length,
        }
    }
}

/// Whether a dependence has a large factor beside an integer division. The scheduler's numbers can then
/// grow so long that single operations take seconds, which its budget does not see.
fn is_intractable(dependences: &UnionMap) -> Result<bool> {
    for map in dependences.maps()? {
        for piece in map.wrap().basic_sets()? {
            if piece.dim(Dim::Div)? > 0 {
                let mut rows = piece.constraints()?.into_iter().flatten();
                if rows.any(|row| row[1..].iter().any(|it| it.unsigned_abs() > LARGEST_FACTOR)) {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}

fn reorder(scop: &Scop, dependences: &Dependences, all: &UnionMap) -> Result<Schedule> {
    if is_intractable(all)? {
        return Err(Error::Failed("a dependence has too large a stride for isl".to_owned()));
    }
    scop.isl.set(Setting::ScheduleMaximizeBandDepth, 1);
    scop.isl.set(Setting::ScheduleOuterCoincidence, 0);
    scop.isl.set(Setting::ScheduleMaxCoefficient, LARGEST_TERM);
    scop.isl.set(Setting::ScheduleMaxConstantTerm, LARGEST_TERM);
    let domain = scop.domain();
    let solve = |validity: &UnionMap, all: &UnionMap| {
        let constraints = ScheduleConstraints::on_domain(&domain).set_validity(validity);
        constraints.set_proximity(all).set_coincidence(all).compute_schedule().checked()
    };
    let validity = dependences.relation(scop, |it| it != Kind::Reduction);
    // Without the bounds of the loops the problem is smaller, but a distance may have no limit.
    let plain = |relation: &UnionMap| relation.gist_domain(&domain).gist_range(&domain);
    match scop.isl.attempt(|| solve(&plain(&validity), &plain(all))) {
        Err(Error::Failed(_)) => solve(&validity, all),
        outcome => outcome,
    }
}

/// Tiles and marks a schedule tree. Each method gives back the node at the place of the one it got.
struct Shaper<'a> {
    options: &'a Reschedule,
    strip: u32,
    dependences: UnionMap,
    /// The instances that must stay scalar, and on the calling thread.
    pinned: UnionSet,
    done: Vec<(Statistic, String)>,
}

impl Shaper<'_> {
    fn shape(&mut self, mut node: ScheduleNode, wants_threads: bool) -> Result<ScheduleNode> {
        if node.kind()? != NodeKind::Band {
            for child in 0..node.n_children()? {
                node = self.shape(node.child(child as i32), wants_threads)?.parent();
            }
            return Ok(node);
        }
        let (members, is_innermost) = (node.band_n_member()?, !has_band(&node.child(0))?);
        let is_permutable = node.band_get_permutable()?;
        let is_tiled = self.options.tile && is_innermost && members > 1 && is_permutable;
        if is_tiled {
            let size = |at| {
                self.options.tile_sizes.get::<usize>(at).unwrap_or(&self.options.default_tile_size)
            };
            let sizes: Vec<u32> = (0..members).map(size).copied().collect();
            node = tile(&node, &sizes);
            let sizes: Vec<_> = sizes.iter().map(u32::to_string).collect();
            self.done.push((TILED, format!("{members} loops are tiled by {}", sizes.join(" x "))));
        }
        // An innermost loop has too little work for threads.
        let outer = members - usize::from(is_innermost && !is_tiled);
        let shared = self.first_parallel(&node, 0..if wants_threads { outer } else { 0 })?;
        if is_tiled {
            node = self.strip_mine(node.child(0))?.parent();
        } else if !is_innermost {
            node = self.shape(node.child(0), wants_threads && shared.is_none())?.parent();
        }
        let is_bare = is_innermost && !is_tiled;
        let Some(member) = shared else {
            return if is_bare { self.strip_mine(node) } else { Ok(node) };
        };
        self.done.push((SHARED, "a loop is shared among threads".to_owned()));
        node = isolate(&node, member)?;
        if is_bare {
            node = self.strip_mine(node.child(0))?.parent();
        }
        node = mark(&node, "threads");
        Ok(if member > 0 { node.parent() } else { node })
    }

    /// The first of some members of a band that is a loop without dependences.
    fn first_parallel(
        &self,
        band: &ScheduleNode,
        members: impl Iterator<Item = usize>,
    ) -> Result<Option<usize>> {
        let mut members = members.peekable();
        if members.peek().is_none() || !band.get_domain().is_disjoint(&self.pinned)? {
            return Ok(None);
        }
        let (depth, times) = (band.get_schedule_depth()?, times_within(band));
        let pairs = self.dependences.apply_domain(&times).apply_range(&times).maps()?;
        let instances = times.maps()?;
        for member in members {
            // The steps of a reduction may have changed places.
            let mut both_ways = pairs.iter().flat_map(|it| [it.clone(), it.reverse()]);
            let is_free = both_ways
                .try_fold(true, |all, it| Ok(all && carried_at(&it, depth + member).is_empty()?))?;
            let mut own_times = instances.iter().map(|it| it.range());
            let repeats = |any: bool, it: Set| {
                Ok(any
                    || !carried_at(&Map::from_domain_and_range(&it, &it), depth + member)
                        .is_empty()?)
            };
            if is_free && own_times.try_fold(false, repeats)? {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    /// Cuts the last parallel member of an innermost band into strips, and moves the loop over one
    /// strip inside all else.
    fn strip_mine(&mut self, band: ScheduleNode) -> Result<ScheduleNode> {
        if !self.options.strip_mine {
            return Ok(band);
        }
        let members = band.band_n_member()?;
        let is_permutable = band.band_get_permutable()?;
        let mut candidates = Vec::new();
        for member in (0..members).rev() {
            // Only such a member is free of dependences wherever it is moved.
            if member + 1 == members
                || is_permutable && band.band_member_get_coincident(member as i32)?
            {
                candidates.push(member);
            }
        }
        let Some(member) = self.first_parallel(&band, candidates.into_iter())? else {
            return Ok(band);
        };
        let strips = tile(&isolate(&band, member)?, &[self.strip]);
        let strips = mark_innermost(strips.child(0).band_sink())?.parent();
        self.done.push((
            STRIP_MINED,
            format!("a loop is cut into strips of {} for vectors", self.strip),
        ));
        Ok(if member > 0 { strips.parent() } else { strips })
    }
}

/// The values of all loops down to the last of a band.
fn times_within(band: &ScheduleNode) -> UnionMap {
    band.child(0).get_prefix_schedule_union_map().intersect_domain(&band.get_domain())
}

fn has_band(node: &ScheduleNode) -> Result<bool> {
    let is_band = node.kind()? == NodeKind::Band;
    (0..node.n_children()?)
        .try_fold(is_band, |any, it| Ok(any || has_band(&node.child(it as i32))?))
}

fn tile(band: &ScheduleNode, sizes: &[u32]) -> ScheduleNode {
    let set = |all: MultiVal, (at, &size): (usize, &u32)| {
        all.set_val(at as i32, &Val::int(band.ctx(), size.into()))
    };
    band.band_tile(&sizes.iter().enumerate().fold(MultiVal::zero(&band.band_get_space()), set))
}

/// Splits a band so that one member is a band of its own, and gives that.
fn isolate(band: &ScheduleNode, member: usize) -> Result<ScheduleNode> {
    let rest = if member > 0 { band.band_split(member as i32).child(0) } else { band.clone() };
    Ok(if rest.band_n_member()? > 1 { rest.band_split(1) } else { rest })
}

fn mark(band: &ScheduleNode, name: &str) -> ScheduleNode {
    band.insert_mark(&Id::new(band.ctx(), name))
}

fn mark_innermost(mut node: ScheduleNode) -> Result<ScheduleNode> {
    if node.kind()? == NodeKind::Band && node.child(0).kind()? == NodeKind::Leaf {
        return Ok(mark(&node, "vector"));
    }
    for child in 0..node.n_children()? {
        node = mark_innermost(node.child(child as i32))?.parent();
    }
    Ok(node)
}
