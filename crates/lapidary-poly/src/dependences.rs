//! Which statement instances must keep their order.
//!
//! Dependences are value-based: an access depends only on those back to the last write of its
//! element that is sure to happen. The steps of a reduction may change places with each other, so
//! each of them is tied to every other statement's access to its element instead. Calls that may
//! give `errno` different values keep their order.

use std::fmt::{self, Write};

use lapidary_ir::{Body, Symbols};
use lapidary_isl::{Dim, Map, Result, UnionMap};

use crate::flow::{Side, Touch};
use crate::model::{ArrayId, Scop};
use crate::program::{Operations, Run};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Kind {
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
    /// The two may run in either order, but not at once.
    Reduction,
}

impl Kind {
    fn between(first: &Touch, second: &Touch) -> Self {
        match (first.is_write, second.is_write) {
            (true, false) => Self::ReadAfterWrite,
            (true, true) => Self::WriteAfterWrite,
            (false, _) => Self::WriteAfterRead,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ReadAfterWrite => "read-after-write",
            Self::WriteAfterRead => "write-after-read",
            Self::WriteAfterWrite => "write-after-write",
            Self::Reduction => "reduction",
        })
    }
}

/// From the instances of one statement to those of another that come later.
pub(crate) struct Dependence {
    pub(crate) kind: Kind,
    /// None stands for `errno`.
    array: Option<ArrayId>,
    pub(crate) source: usize,
    pub(crate) sink: usize,
    pub(crate) pairs: Map,
}

impl Dependence {
    /// The name of what both statements touch.
    pub(crate) fn medium<'a>(&self, scop: &'a Scop) -> &'a str {
        self.array.map_or("errno", |array| &scop[array].name)
    }
}

pub(crate) struct Dependences {
    pub(crate) all: Vec<Dependence>,
}

impl Dependences {
    pub(crate) fn of(scop: &Scop, body: &Body, symbols: &Symbols) -> Result<Self> {
        let mut found = Self { all: Vec::new() };
        for array in (0..scop.arrays.len()).map(ArrayId) {
            let writes = scop.writes_of(array);
            if writes.is_empty() {
                continue;
            }
            let mut touches = scop.reads_of(array);
            touches.extend(writes.iter().cloned());
            let mut reductions = Vec::new();
            for write in &writes {
                if scop.is_reduction(write.statement, body)? {
                    reductions.push(write);
                }
            }
            let is_reduced =
                |touch: &Touch| reductions.iter().any(|it| it.statement == touch.statement);
            for sink in touches.iter().filter(|it| !is_reduced(it)) {
                let sources = if sink.is_write { &touches } else { &writes };
                for (source, pairs) in scop.nearest(sink, sources, Side::Before)?.dependences {
                    if !is_reduced(&sources[source]) {
                        found.add(Some(array), &sources[source], sink, pairs)?;
                    }
                }
            }
            // A reduction may read other elements of its array, which other statements write.
            for own in touches.iter().filter(|it| is_reduced(it)) {
                for other in touches.iter().filter(|it| own.is_write || it.is_write) {
                    if other.statement != own.statement {
                        found.add(Some(array), other, own, scop.conflicts(other, own, 0))?;
                    }
                    if !is_reduced(other) {
                        found.add(Some(array), own, other, scop.conflicts(own, other, 0))?;
                    }
                }
            }
            for write in reductions {
                let (source, pairs) = (write.statement, scop.conflicts(write, write, 0).coalesce());
                found.all.push(Dependence {
                    kind: Kind::Reduction,
                    array: Some(array),
                    source,
                    sink: source,
                    pairs,
                });
            }
        }
        let with_effects =
            (0..scop.statements.len()).filter(|&it| scop.statements[it].has_effects(body, symbols));
        let failing = |statement: usize| {
            let relation = Map::from_domain(&scop.statements[statement].domain);
            Touch { statement, is_write: true, hides: false, relation }
        };
        let failures: Vec<_> = with_effects.map(failing).collect();
        for first in &failures {
            for second in &failures {
                if scop.race_for_errno(body, symbols, [first.statement, second.statement])? {
                    found.add(None, first, second, scop.conflicts(first, second, 0))?;
                }
            }
        }
        found.all.sort_by_key(|it| (it.kind, it.source, it.sink));
        Ok(found)
    }

    fn add(
        &mut self,
        array: Option<ArrayId>,
        from: &Touch,
        to: &Touch,
        mut pairs: Map,
    ) -> Result<()> {
        let (kind, source, sink) = (Kind::between(from, to), from.statement, to.statement);
        if source == sink && kind == Kind::WriteAfterRead {
            pairs = pairs.subtract(&Map::identity(&pairs.get_space()));
        }
        if pairs.is_empty()? {
            return Ok(());
        }
        let mut of_array = self.all.iter_mut().rev().take_while(|it| it.array == array);
        match of_array.find(|it| (it.kind, it.source, it.sink) == (kind, source, sink)) {
            Some(known) => known.pairs = known.pairs.union(&pairs).coalesce(),
            None => {
                self.all.push(Dependence { kind, array, source, sink, pairs: pairs.coalesce() })
            }
        }
        Ok(())
    }

    /// Those of some kinds, as one relation.
    pub(crate) fn relation(&self, scop: &Scop, is_wanted: impl Fn(Kind) -> bool) -> UnionMap {
        let wanted = self.all.iter().filter(|it| is_wanted(it.kind));
        let nothing = UnionMap::empty(&scop.context.get_space());
        wanted.fold(nothing, |all, it| all.union(&UnionMap::from_map(&it.pairs))).coalesce()
    }

    /// The first dependence that is broken if each statement runs at these times, with the pairs
    /// that are out of order.
    pub(crate) fn broken_by(
        &self,
        scop: &Scop,
        times: &[Map],
    ) -> Result<Option<(&Dependence, Map)>> {
        for it in self.all.iter().filter(|it| it.kind != Kind::Reduction) {
            let late = times[it.source].lex_ge_map(&times[it.sink]).intersect(&it.pairs);
            if !scop.rules_out(&late.wrap())? {
                return Ok(Some((it, late.gist_params(&scop.context).coalesce())));
            }
        }
        Ok(None)
    }

    /// The strictest kind that a loop of the source carries.
    pub(crate) fn carried_by(&self, scop: &Scop, source_loop: usize) -> Result<Option<Kind>> {
        for it in &self.all {
            let depth =
                |at: usize| scop.statements[at].loops.iter().position(|&it| it == source_loop);
            let (Some(depth), Some(_)) = (depth(it.source), depth(it.sink)) else { continue };
            if !scop.rules_out(&carried_at(&it.pairs, depth).wrap())? {
                return Ok(Some(it.kind));
            }
        }
        Ok(None)
    }

    pub(crate) fn text(&self, scop: &Scop) -> String {
        let mut text = String::new();
        for it in &self.all {
            let pairs = it.pairs.gist_params(&scop.context);
            let _ = writeln!(text, "  {} on {}: {pairs}", it.kind, it.medium(scop));
        }
        text
    }
}

/// The pairs of times that first differ at `depth`, where the second is later.
pub(crate) fn carried_at(pairs: &Map, depth: usize) -> Map {
    let outer =
        (0..depth as i32).fold(pairs.clone(), |it, at| it.equate(Dim::In, at, Dim::Out, at));
    outer.order_lt(Dim::In, depth as i32, Dim::Out, depth as i32)
}

impl Scop {
    /// Whether the order of two statements may decide what `errno` ends up as.
    pub(crate) fn race_for_errno(
        &self,
        body: &Body,
        symbols: &Symbols,
        pair: [usize; 2],
    ) -> Result<bool> {
        if !pair.iter().all(|&it| self.statements[it].has_effects(body, symbols)) {
            return Ok(false);
        }
        let (first, second) = (Run::of(self, pair[0])?, Run::of(self, pair[1])?);
        Ok(Operations::of(self, body, symbols).race_for_errno(&first, &second))
    }
}
