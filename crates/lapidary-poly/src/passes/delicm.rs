//! Keeps a scalar in an array element that holds its value anyway, or is dead meanwhile.
//!
//! ```text
//! s = 0                        C[i][j] = 0
//! for k: s = s + A[i][k]  =>   for k: C[i][j] = C[i][j] + A[i][k]
//! C[i][j] = s
//! ```
//!
//! Each write of the scalar gets a home, which is a guess, and each read looks in the home of the
//! write that reaches it. Two checks make that right: a write destroys nothing that is needed, and
//! nothing else is written to a home before its value is read. Scalars that find no home in an
//! array are merged with those that they are copied to or from, in the same way.

use lapidary_isl::{Dim, Map, PwMultiAff, Result};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Draft, finish, rewrite};
use crate::flow::{Side, Touch};
use crate::model::{Access, ArrayId, Node, Scop, widened};
use crate::{ScopContext, ScopUnit};

pass! {
    /// Keeps the scalars of a polyhedral model in the array elements that they are loaded from or stored to.
    pub struct DeLicm("delicm", "polly-delicm") {
        /// The most operations that isl may spend on one region.
        budget: u64 = 1_000_000,
        /// Whether to print the model afterwards.
        print: bool = false,
    }
    const MAPPED = "Scalars kept in an array";
    const MERGED = "Scalars merged with another";
}

impl Pass<ScopUnit> for DeLicm {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        if unit.scop().local_scalars().is_empty() {
            return finish(unit, cx, self, self.print);
        }
        rewrite(unit, cx, self.budget, |draft| {
            // Arrays first: two scalars that are merged can no longer live in different elements.
            for into_scalars in [false, true] {
                let mut pending = draft.scop.local_scalars();
                pending.reverse();
                while let Some(scalar) = pending.pop() {
                    let neighbours = neighbours(&draft.scop, scalar);
                    if find_home(draft, scalar, into_scalars)? {
                        pending.retain(|it| !neighbours.contains(it));
                        pending.extend(neighbours);
                    }
                }
            }
            Ok(())
        });
        finish(unit, cx, self, self.print)
    }
}

/// The other scalars of the statements that touch one. Once it has a home, they may find theirs.
fn neighbours(scop: &Scop, scalar: ArrayId) -> Vec<ArrayId> {
    let touching = scop.statements.iter().filter(|it| it.accesses().any(|it| it.array == scalar));
    let arrays = touching.flat_map(|it| it.accesses()).map(|access| access.array);
    let is_local = |&it: &ArrayId| it != scalar && scop[it].is_scalar() && !scop[it].is_live_out();
    let mut neighbours: Vec<_> = arrays.filter(is_local).collect();
    neighbours.sort_unstable();
    neighbours.dedup();
    neighbours
}

/// Where a write of the scalar goes.
struct Home {
    writer: usize,
    element: Access,
    /// Whether the element holds the value already.
    is_filled: bool,
}

/// The life of a scalar.
struct Life<'a> {
    draft: &'a Draft<'a>,
    scalar: ArrayId,
    writers: Vec<usize>,
    readers: Vec<usize>,
    /// For each reader, maps to its instances from those of the writers. It is found when needed.
    sources: Option<Vec<Vec<(usize, Map)>>>,
}

fn find_home(draft: &mut Draft, scalar: ArrayId, into_scalars: bool) -> Result<bool> {
    let (writers, readers) = (draft.scop.writers_of(scalar), draft.scop.readers_of(scalar));
    if writers.is_empty() || readers.is_empty() {
        return Ok(false);
    }
    let mut life = Life { draft, scalar, writers, readers, sources: None };
    let Some((homes, reads)) = life.search(into_scalars)? else { return Ok(false) };
    let (readers, array) = (life.readers, homes[0].element.array);
    let message = format!("'{}' is kept in '{}'", draft.name(scalar), draft.name(array));
    draft.note(if into_scalars { MERGED } else { MAPPED }, homes[0].writer, message);

    for (&reader, element) in std::iter::zip(&readers, reads) {
        let read = || (vec![Node::Read(element.clone())], 0);
        draft.scop.statements[reader].replace_reads(|_, it| (it.array == scalar).then(read))?;
    }
    let mut is_idle = vec![false; draft.scop.statements.len()];
    for Home { writer, element, is_filled } in &homes {
        draft.scop.statements[*writer].write = element.clone();
        is_idle[*writer] = *is_filled;
    }
    for at in readers.into_iter().chain(homes.iter().map(|home| home.writer)) {
        is_idle[at] =
            is_idle[at] || draft.scop.statements[at].is_idle_copy()? && !draft.has_effects(at);
    }
    let mut is_idle = is_idle.into_iter();
    draft.scop.statements.retain(|_| is_idle.next() == Some(false));
    Ok(true)
}

impl Life<'_> {
    /// The first guess that passes the checks, with the element that each reader then reads.
    fn search(&mut self, into_scalars: bool) -> Result<Option<(Vec<Home>, Vec<Access>)>> {
        let (scop, scalar) = (&self.draft.scop, self.scalar);
        let suits = |array: ArrayId| {
            array != scalar
                && scop[array].element == scop[scalar].element
                && scop[array].is_scalar() == into_scalars
        };
        let stores = self.readers.iter().map(|&it| (it, &scop.statements[it].write));
        let loads = self.writers.iter().filter_map(|&it| Some((it, scop.statements[it].copied()?)));
        // An array, and perhaps the access to it whose element all writes should share.
        let mut guesses: Vec<(ArrayId, Option<(usize, &Access)>)> = Vec::new();
        if into_scalars {
            let copies = stores.filter(|it| scop.statements[it.0].copied().is_some());
            guesses.extend(copies.chain(loads).map(|it| (it.1.array, Some(it))));
        } else {
            guesses.extend(
                self.twins(self.writers[0]).map(|it| (scop.statements[it].write.array, None)),
            );
            guesses.extend(loads.map(|it| (it.1.array, None)));
            guesses.sort_by_key(|guess| guess.0);
            guesses.dedup_by_key(|guess| guess.0);
            guesses.extend(stores.map(|it| (it.1.array, Some(it))));
        }
        for (array, shared) in guesses.into_iter().filter(|guess| suits(guess.0)) {
            let homes = self.writers.iter().map(|&writer| self.home(writer, array, shared));
            let Some(homes) = homes.collect::<Result<Option<Vec<_>>>>()? else { continue };
            if self.destroys_nothing(&homes)?
                && let Some(reads) = self.reads(&homes)?
                && self.survives(&homes, &reads)?
            {
                return Ok(Some((homes, reads)));
            }
        }
        Ok(None)
    }

    /// The statements before a writer that may compute the same value, nearest first.
    fn twins(&self, writer: usize) -> impl Iterator<Item = usize> {
        let statements = &self.draft.scop.statements;
        (0..writer).rev().filter(move |&it| {
            statements[it].common_depth(&statements[writer]) == statements[it].depth()
                && statements[it].resembles(&statements[writer])
        })
    }

    fn home(
        &self,
        writer: usize,
        array: ArrayId,
        shared: Option<(usize, &Access)>,
    ) -> Result<Option<Home>> {
        let statements = &self.draft.scop.statements;
        let statement = &statements[writer];
        let is_pure = !self.draft.has_effects(writer);
        let copied = statement.copied().filter(|read| read.array == array && is_pure);
        if let Some((at, access)) = shared
            && let Some(element) = statement.adopt_access(&statements[at], access)?
        {
            let is_filled =
                copied.map_or(Ok(false), |it| statement.is_same_element(it, &element))?;
            return Ok(Some(Home { writer, element, is_filled }));
        }
        let mut holder = copied.cloned();
        for twin in self.twins(writer).filter(|&it| statements[it].write.array == array && is_pure)
        {
            if holder.is_none() {
                holder = self.element_filled_by(twin, writer)?;
            }
        }
        Ok(holder.map(|element| Home { writer, element, is_filled: true }))
    }

    /// The element that `twin` writes, if it then holds what `writer` computes.
    fn element_filled_by(&self, twin: usize, writer: usize) -> Result<Option<Access>> {
        let scop = &self.draft.scop;
        let (first, second) = (&scop.statements[twin], &scop.statements[writer]);
        if !second.computes_like(first)? || !scop.covers(first, second)? {
            return Ok(None);
        }
        for (_, read) in second.reads() {
            if scop.is_written_since(twin, first.depth(), writer, read)? {
                return Ok(None);
            }
        }
        let Some(element) = second.adopt_access(first, &first.write)? else { return Ok(None) };
        Ok((!scop.is_written_since(twin + 1, first.depth(), writer, &element)?).then_some(element))
    }

    /// Whether each home that a write changes is next written, rather than read or left as it is.
    fn destroys_nothing(&self, homes: &[Home]) -> Result<bool> {
        let (scop, array) = (&self.draft.scop, homes[0].element.array);
        if homes.iter().all(|home| home.is_filled) {
            return Ok(true);
        }
        let mut later = scop.writes_of(array);
        later.retain(|write| write.hides);
        let filled = homes.iter().filter(|home| home.is_filled);
        let relied_on = filled.map(|home| scop.reading(home.writer, &home.element));
        later.extend(scop.reads_of(array).into_iter().chain(relied_on));
        for home in homes.iter().filter(|home| !home.is_filled) {
            let next =
                scop.nearest(&scop.writing(home.writer, &home.element), &later, Side::After)?;
            if next.dependences.iter().any(|it| !later[it.0].is_write)
                || scop[array].is_live_out() && !scop.rules_out(&next.without_source.wrap())?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For each reader, the home of the writes that reach it, if that is one affine function.
    fn reads(&mut self, homes: &[Home]) -> Result<Option<Vec<Access>>> {
        let (scop, array) = (&self.draft.scop, homes[0].element.array);

        if scop[array].is_scalar() {
            return Ok(Some(vec![Access::scalar(array); self.readers.len()]));
        }
        if self.sources.is_none() {
            let (writes, mut sources) = (scop.writes_of(self.scalar), Vec::new());
            for &reader in &self.readers {
                let read = scop.reading(reader, &Access::scalar(self.scalar));
                let flow = scop.nearest(&read, &writes, Side::Before)?;
                if !scop.rules_out(&flow.without_source.wrap())? {
                    return Ok(None);
                }
                sources.push(flow.dependences);
            }
            self.sources = Some(sources);
        }
        let readers = std::iter::zip(&self.readers, self.sources.iter().flatten());
        readers.map(|(&reader, sources)| element_read(scop, reader, sources, homes)).collect()
    }

    /// Whether nothing but its own value is written to a home between a write and a read.
    fn survives(&self, homes: &[Home], reads: &[Access]) -> Result<bool> {
        let (scop, array) = (&self.draft.scop, homes[0].element.array);
        let first = self.writers[0].min(self.readers[0]);
        let last = self.writers.iter().chain(&self.readers).fold(first, |last, &it| last.max(it));
        let shares_nest =
            |one: usize, other| scop.statements[one].common_depth(&scop.statements[other]) > 0;
        let mut earlier: Vec<Touch> = Vec::new();
        for writer in scop.writers_of(array) {
            let statement = &scop.statements[writer];
            let is_within = (first..=last).contains(&writer)
                || shares_nest(writer, first)
                || shares_nest(writer, last);
            let stores_scalar = statement.copied().is_some_and(|it| it.array == self.scalar);
            let is_idle = match self.readers.binary_search(&writer) {
                Ok(reader) if stores_scalar => {
                    statement.is_same_element(&reads[reader], &statement.write)?
                }
                _ => false,
            };
            if is_within && !is_idle {
                earlier.push(Touch { hides: false, ..scop.writing(writer, &statement.write) });
            }
        }
        let intruders = earlier.len();
        if intruders == 0 {
            return Ok(true);
        }
        earlier.extend(homes.iter().map(|home| scop.writing(home.writer, &home.element)));
        for (&reader, element) in std::iter::zip(&self.readers, reads) {
            let last = scop.nearest(&scop.reading(reader, element), &earlier, Side::Before)?;
            if last.dependences.iter().any(|it| it.0 < intruders) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn element_read(
    scop: &Scop,
    reader: usize,
    sources: &[(usize, Map)],
    homes: &[Home],
) -> Result<Option<Access>> {
    let statement = &scop.statements[reader];
    let parts = sources.iter().map(|(source, instances)| {
        let Home { writer, element, .. } = &homes[*source];
        instances.reverse().apply_range(&scop.statements[*writer].relation(scop, element))
    });
    let Some(elements) = parts.reduce(|all, it| all.union(&it)) else { return Ok(None) };
    // The subscripts of a write are tried first, since they are as the source has them.
    for home in homes {
        if let Some(guess) = statement.adopt_access(&scop.statements[home.writer], &home.element)?
            && guess.subscripts.iter().all(|it| it.isa_aff() == Ok(true))
            && elements.is_subset(&statement.relation(scop, &guess))?
        {
            return Ok(Some(guess));
        }
    }
    let hull = Map::from_basic_map(&elements.affine_hull().remove_divs());
    if !hull.is_single_valued()? {
        return Ok(None);
    }
    let (function, array) = (PwMultiAff::from_map(&hull), homes[0].element.array);
    let subscripts = (0..hull.dim(Dim::Out)?).map(|it| widened(&function.get_pw_aff(it as i32)));
    let guess = Access { array, subscripts: subscripts.collect::<Result<_>>()? };
    Ok(elements.is_subset(&statement.relation(scop, &guess))?.then_some(guess))
}
