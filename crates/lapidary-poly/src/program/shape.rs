//! Which loops have the shape to be run several iterations at once.

use lapidary_ir::{Type, VectorShape};

use super::{Leaf, Linear, Loop, Operations, Reference, Run, Step, all_loops, all_runs, all_steps};
use crate::model::{Storage, Stride};

/// The most lanes in which [crossed](Operations::crossed) references still fit the registers.
const WIDEST_SQUARE: u32 = 8;

/// The widest vectors of a [brief](super::Jam::is_brief) loop.
const BRIEF_BITS: u32 = 256;

/// How a reference moves through memory as one iterator rises.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Walk {
    Still,
    Forward,
    Backward,
    Scattered,
}

/// The vectors that a loop can run in.
#[derive(Clone, Copy)]
pub(crate) struct Widening {
    pub(crate) lanes: u32,
    /// Whether its last vector can leave out some lanes.
    pub(crate) has_masked_tail: bool,
}

impl Loop {
    /// Whether all its iterations take the same way through its body.
    pub(crate) fn is_uniform(&self) -> bool {
        !all_steps(&self.body).any(|step| step.is_steered_by(&self.iterator))
    }

    /// Whether copies of its body can run side by side. If its body is one loop, they may differ in
    /// the bounds of that.
    pub(crate) fn can_jam(&self) -> bool {
        let is_steered = |steps| all_steps(steps).any(|it| it.is_steered_by(&self.iterator));
        self.step == 1
            && all_loops(&self.body).all(|inner| inner.sharing.is_none())
            && match &self.body[..] {
                [Step::Loop(inner)] if inner.step == 1 && self.private.is_empty() => {
                    !is_steered(&inner.body)
                }
                body => !is_steered(body),
            }
    }
}

impl Operations<'_> {
    pub(crate) fn walk(&self, reference: &Reference, iterator: &str) -> Walk {
        self.walk_assuming(reference, iterator, false)
    }

    /// The same for costs alone. Where only run time tells the stride within a row, as in Fortran's
    /// arrays of assumed shape, it is nearly always one element.
    pub(crate) fn likely_walk(&self, reference: &Reference, iterator: &str) -> Walk {
        self.walk_assuming(reference, iterator, reference.subscripts.len() > 1)
    }

    fn walk_assuming(&self, reference: &Reference, iterator: &str, is_dense: bool) -> Walk {
        let Some((last, outer)) = reference.subscripts.split_last() else { return Walk::Still };
        if outer.iter().any(|subscript| subscript.mentions(iterator)) {
            return Walk::Scattered;
        }
        let array = &self.scop[reference.array];
        // A vector of truth values is packed into bits, and an array of them is not.
        let size = if array.element == Type::I1 { 0 } else { self.bytes(array.element).into() };
        let stride = match &array.storage {
            Storage::Rows { strides, .. } if strides.len() < 2 => None,
            Storage::Strided { strides, .. } | Storage::Rows { strides, .. } => {
                match strides.last() {
                    Some(&Stride::Bytes(bytes)) => Some(bytes.into()),
                    _ => is_dense.then_some(size),
                }
            }
            _ => Some(size.max(1)),
        };
        match (last.slope(iterator), stride) {
            (Some(0), _) => Walk::Still,
            (Some(slope), Some(stride)) if slope.saturating_mul(stride) == size => Walk::Forward,
            (Some(slope), Some(stride)) if slope.saturating_mul(stride) == -size => Walk::Backward,
            _ => Walk::Scattered,
        }
    }

    /// Whether a reference passes over one element at each step of an iterator.
    pub(crate) fn skips_one(&self, reference: &Reference, iterator: &str) -> bool {
        let halved = |sum: &Linear| match sum.slope(iterator) {
            Some(2) => sum.clone() - Linear::name(iterator),
            _ => sum.clone(),
        };
        self.walk(reference, iterator) == Walk::Scattered
            && self.walk(&reference.map(halved), iterator) == Walk::Forward
    }

    /// The references of an innermost loop that it walks along, while a parallel loop around it
    /// walks across. Each is sure to be touched, and any other that may select the same element
    /// in one iteration of the outer loop is spelled the same.
    pub(crate) fn crossed<'r>(&self, it: &'r Loop, outer: &str) -> Vec<&'r Reference> {
        if it.step != 1 || !it.is_straight() {
            return Vec::new();
        }
        let is_fit = |reference: &&Reference| {
            let others = all_runs(&it.body)
                .flat_map(Run::references)
                .filter(|it| it.array == reference.array);
            let mut pairs =
                others.flat_map(|other| other.subscripts.iter().zip(&reference.subscripts));
            let mut writes =
                all_runs(&it.body).filter(|run| run.write.array == reference.array).peekable();
            let is_alone = writes.peek().is_none()
                || writes.all(|run| run.write == **reference && run.guard.is_none())
                    && pairs.all(|(other, own)| own.is_plain() && other.distance(own).is_some());
            is_alone
                && self.walk(reference, outer) == Walk::Scattered
                && matches!(self.walk(reference, &it.iterator), Walk::Forward | Walk::Backward)
        };
        let mut crossed: Vec<_> =
            all_runs(&it.body).flat_map(|run| self.sure_references(run)).filter(is_fit).collect();
        crossed.sort();
        crossed.dedup();
        crossed
    }

    /// The vectors that a parallel loop can run in, if any.
    pub(crate) fn widening(&self, it: &Loop, shape: VectorShape) -> Option<Widening> {
        if !it.can_jam() || !it.is_uniform() {
            return None;
        }
        let is_brief = it.jam.is_some_and(|jam| jam.is_brief);
        // Before there were 32 registers, masked stores were slow.
        let (mut widest, mut has_masked_tail) =
            (1, shape.masks && shape.registers > 16 && !is_brief);
        for run in all_runs(&it.body) {
            let (bytes, can_mask) = self.widen(run, &it.iterator, shape)?;
            (widest, has_masked_tail) = (widest.max(bytes), has_masked_tail && can_mask);
        }
        let most = it.count().map_or(u32::MAX, |it| (it.clamp(1, 1024) as u32).next_power_of_two());
        let has_squares =
            all_loops(&it.body).any(|inner| !self.crossed(inner, &it.iterator).is_empty());
        let most = if has_squares { most.min(WIDEST_SQUARE) } else { most };
        let bits = if is_brief { shape.bits.min(BRIEF_BITS) } else { shape.bits };
        let lanes = (bits / 8 / widest as u32).min(most);
        (lanes > 1).then_some(Widening { lanes, has_masked_tail })
    }

    /// The bytes of the widest lane that a run needs, and whether it can leave out lanes.
    pub(crate) fn widen(
        &self,
        run: &Run,
        iterator: &str,
        shape: VectorShape,
    ) -> Option<(u64, bool)> {
        // Only the machines with 32 registers mask lanes of one or two bytes.
        let can_mask = |reference: &Reference| {
            let bytes = self.element_bytes(reference.array);
            matches!(self.walk(reference, iterator), Walk::Forward | Walk::Backward)
                && shape.masks
                && (bytes >= 4 || shape.registers > 16)
        };
        let mut leaves_out_lanes = can_mask(&run.write);
        if !run.write.mentions(iterator) || run.guard.is_some() && !leaves_out_lanes {
            return None;
        }
        let (harmless, sure) = (self.harmless_nodes(run), self.sure_references(run));
        // No mask covers the load of a row's pointer. The entry test loads those of written arrays.
        let has_address = |read: &Reference| {
            let is_same_row =
                |it: &&Reference| it.array == read.array && it.subscripts[0] == read.subscripts[0];
            !matches!(self.scop[read.array].storage, Storage::Rows { .. })
                || read.array == run.write.array
                || sure.iter().any(is_same_row)
        };
        let mut widest = self.element_bytes(run.write.array);
        for node in self.nodes(run) {
            let (ty, operation) = (self.ty(run, node), self.operation(run, node));
            let is_masked_well = match &run.leaves[node] {
                Leaf::Read(read) if !read.mentions(iterator) => {
                    (harmless[node] || sure.contains(&read)).then_some(true)?
                }
                Leaf::Read(read) => can_mask(read) && has_address(read),
                Leaf::Index(index) => index.slope(iterator).map(|_| true)?,
                _ => operation.is_none_or(|it| it.is_speculatable),
            };
            if !is_masked_well && !harmless[node] || !self.has_lanes(ty) {
                return None;
            }
            leaves_out_lanes &= is_masked_well;
            if operation.is_some() || matches!(run.leaves[node], Leaf::Read(_)) {
                widest = widest.max(self.bytes(ty));
            }
        }
        Some((widest, leaves_out_lanes))
    }
}
