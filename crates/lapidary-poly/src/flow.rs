//! Which access reaches which, in the order of the source.

use lapidary_isl::{Dim, Flow, Map, MultiAff, Result};

use crate::model::{Access, ArrayId, Scop};

/// The elements that the instances of a statement read or write.
#[derive(Clone)]
pub(crate) struct Touch {
    pub(crate) statement: usize,
    pub(crate) is_write: bool,
    /// Whether it hides the sources that are further from a sink.
    pub(crate) hides: bool,
    pub(crate) relation: Map,
}

impl Touch {
    /// Its place within an iteration.
    fn position(&self) -> (usize, bool) {
        (self.statement, self.is_write)
    }
}

/// Where sources are looked for, seen from the sink.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    /// The maps that come back then have all counters negated.
    After,
}

impl Scop {
    /// A read, which hides nothing.
    pub(crate) fn reading(&self, statement: usize, access: &Access) -> Touch {
        let relation = self.statements[statement].relation(self, access);
        Touch { statement, is_write: false, hides: false, relation }
    }

    /// A statement's write, were it to `access`. It hides unless it has a guard.
    pub(crate) fn writing(&self, statement: usize, access: &Access) -> Touch {
        let hides = self.statements[statement].guard.is_none();
        Touch { is_write: true, hides, ..self.reading(statement, access) }
    }

    pub(crate) fn writes_of(&self, array: ArrayId) -> Vec<Touch> {
        let write = |it: usize| self.writing(it, &self.statements[it].write);
        self.writers_of(array).into_iter().map(write).collect()
    }

    pub(crate) fn reads_of(&self, array: ArrayId) -> Vec<Touch> {
        let statements = self.statements.iter().enumerate();
        let reads = statements.flat_map(|(at, it)| it.reads().map(move |read| (at, read.1)));
        reads.filter(|it| it.1.array == array).map(|it| self.reading(it.0, it.1)).collect()
    }

    /// The nearest of `sources` that touch what `sink` does. No map of the result is empty.
    pub(crate) fn nearest(&self, sink: &Touch, sources: &[Touch], side: Side) -> Result<Flow> {
        let oriented = |touch: &Touch| match side {
            Side::Before => touch.relation.clone(),
            Side::After => {
                let space = touch.relation.get_space().domain();
                let mirror = MultiAff::identity_on_domain_space(&space).neg();
                touch.relation.preimage_domain_multi_aff(&mirror)
            }
        };
        let order = |first, second| {
            let [first, second] =
                [first, second].map(|it| sources.get::<usize>(it).unwrap_or(sink));
            let [one, other] = [first, second].map(|it| &self.statements[it.statement]);
            let is_before = match side {
                Side::Before => first.position() < second.position(),
                Side::After => first.position() > second.position(),
            };
            (one.common_depth(other), is_before)
        };
        let relations: Vec<_> = sources.iter().map(|it| (oriented(it), it.hides)).collect();
        let Flow { dependences: all, without_source } =
            Flow::compute(&oriented(sink), &relations, order)?;
        let mut dependences = Vec::new();
        for dependence in all {
            if !dependence.1.is_empty()? {
                dependences.push(dependence);
            }
        }
        Ok(Flow { dependences, without_source })
    }

    /// The pairs of instances that touch one element, of which the first runs before the second
    /// and in the same iteration of their first `depth` loops.
    pub(crate) fn conflicts(&self, first: &Touch, second: &Touch, depth: usize) -> Map {
        let mut pairs = first.relation.apply_range(&second.relation.reverse());
        let mut ordered = Map::empty(&pairs.get_space());
        let [one, other] = [first, second].map(|it| &self.statements[it.statement]);
        for level in 0..one.common_depth(other) as i32 {
            if level >= depth as i32 {
                ordered = ordered.union(&pairs.order_lt(Dim::In, level, Dim::Out, level));
            }
            pairs = pairs.equate(Dim::In, level, Dim::Out, level);
        }
        if first.statement < second.statement { ordered.union(&pairs) } else { ordered }
    }

    /// Whether what `access` selects for the statement `reader` may have been written by one from
    /// `first` on, in this iteration of the first `depth` loops around both.
    pub(crate) fn is_written_since(
        &self,
        first: usize,
        depth: usize,
        reader: usize,
        access: &Access,
    ) -> Result<bool> {
        let can_precede = |&it: &usize| {
            it < reader || self.statements[it].common_depth(&self.statements[reader]) > depth
        };
        for writer in (first..self.statements.len()).take_while(can_precede) {
            let write = &self.statements[writer].write;
            if write.array == access.array {
                let (write, read) = (self.writing(writer, write), self.reading(reader, access));
                if !self.rules_out(&self.conflicts(&write, &read, depth).wrap())? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
