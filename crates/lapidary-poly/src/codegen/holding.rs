//! Keeps the elements that a loop does not move over in registers while it runs.

use std::collections::BTreeMap;

use lapidary_ir::{IntPredicate, Opcode, Type, Value};
use lapidary_transforms::edit::intrinsics::Aligned;

use super::emitter::{Cell, Emitter};
use crate::model::ArrayId;
use crate::program::{Linear, Loop, Reference, Step, all_runs};

/// An element that one iteration writes and the next reads, as each spells it.
pub(super) struct Carried {
    write: Reference,
    read: Reference,
    slot: Aligned,
    ty: Type,
}

/// The loop, and each further one that is all of the last one's body and always has the same bounds.
fn box_of(it: &Loop) -> Vec<&Loop> {
    let mut nest = vec![it];
    while let [step @ Step::Loop(inner)] = &nest[nest.len() - 1].body[..]
        && inner.sharing.is_none()
        && !nest.iter().any(|outer| step.is_steered_by(&outer.iterator))
    {
        nest.push(inner);
    }
    nest
}

impl Loop {
    /// The arrays that it writes, and in which two references that are spelled differently may
    /// touch an element that it writes.
    pub(super) fn entangled(&self) -> Vec<ArrayId> {
        let mut written: BTreeMap<ArrayId, &Reference> = BTreeMap::new();
        all_runs(&self.body)
            .for_each(|run| _ = written.entry(run.write.array).or_insert(&run.write));
        let is_other = |it: &Reference| written.get(&it.array).is_some_and(|first| *first != it);
        let mut found = Vec::new();
        for run in all_runs(&self.body) {
            let reads = run.reads().map(|it| it.1).filter(|it| !self.separate.contains(&it.array));
            found.extend(reads.chain([&run.write]).filter(|it| is_other(it)).map(|it| it.array));
        }
        found
    }
}

impl Emitter<'_> {
    /// The elements that every iteration of a box of loops touches, and whether it writes them.
    fn held_by(&self, nest: &[&Loop]) -> BTreeMap<Reference, bool> {
        let (it, mut held) = (nest[0], BTreeMap::new());
        let entangled = self.together.entangled.clone().unwrap_or_else(|| it.entangled());
        let runs: Vec<_> = (nest[nest.len() - 1].body.iter()).filter_map(Step::as_run).collect();
        for reference in runs.iter().flat_map(|run| self.operations.sure_references(run)) {
            // Otherwise copies could spell one element in two ways.
            let is_plain = reference.subscripts.iter().all(|it| it.is_plain());
            let is_written = all_runs(&it.body).any(|run| run.write == *reference);
            let is_sure = runs.iter().any(|run| run.write == *reference && run.guard.is_none());
            if is_plain
                && is_written == is_sure
                && !entangled.contains(&reference.array)
                && !nest.iter().any(|it| reference.mentions(&it.iterator))
            {
                let spellings = self.together.references(reference).into_iter();
                for spelling in spellings.filter(|it| !self.cells.contains_key(it)) {
                    *held.entry(spelling).or_default() |= is_written;
                }
            }
        }
        held
    }

    /// Writes a loop that runs at least once, with such elements loaded before it and stored after.
    pub(super) fn holding(&mut self, it: &Loop, write_loop: impl FnOnce(&mut Self)) {
        let nest = box_of(it);
        let held = self.held_by(&nest);
        let mut runs = Value::TRUE;
        for inner in
            nest[1..].iter().filter(|it| !held.is_empty() && it.count().is_none_or(|it| it == 0))
        {
            let [first, last] = [&inner.first, &inner.last].map(|bound| self.code.expr(bound));
            let also = self.code.compare(IntPredicate::Sle, first, last);
            runs = self.code.op(Opcode::AND, Type::I1, &[runs, also]);
        }
        self.when(runs, |emitter| {
            let mask = emitter.together.mask();
            for (reference, &is_written) in &held {
                let (value, ty) = (emitter.read(reference, mask), emitter.type_of(reference));
                let cell = match is_written {
                    true => Cell::Variable(emitter.code.variable(value), ty),
                    false => Cell::Fixed(value),
                };
                emitter.cells.insert(reference.clone(), cell);
            }
            write_loop(emitter);
            for reference in held.keys() {
                if let Some(Cell::Variable(slot, ty)) = emitter.cells.remove(reference) {
                    let value = emitter.code.load(ty, slot);
                    emitter.write(reference, value, mask);
                }
            }
        });
    }

    /// Finds what each iteration of an innermost loop reads of the last one's writes, and loads it
    /// for the first.
    pub(super) fn start_carrying(&mut self, it: &Loop, first: Value) -> Vec<Carried> {
        let runs = it.body.iter().map(Step::as_run);
        let runs = self.together.runs(&runs.collect::<Option<Vec<_>>>().unwrap_or_default());
        let next = Linear::name(&it.iterator) + it.step;
        let mut carried: Vec<Carried> = Vec::new();
        self.code.names.insert(it.iterator.clone(), first);
        for read in runs.iter().flat_map(|run| self.operations.sure_references(run)) {
            let write = read.map(|sum| sum.substitute(&it.iterator, &next));
            if write != *read
                && runs.iter().any(|run| run.guard.is_none() && run.write == write)
                && carried.iter().all(|it| it.read != *read)
            {
                let value = self.load(read, self.together.mask());
                let (slot, ty) = (self.code.variable(value), self.type_of(read));
                carried.push(Carried { read: read.clone(), write, slot, ty });
            }
        }
        carried
    }

    /// Writes an iteration that takes those values from the last one, and leaves them for the next.
    pub(super) fn carrying(&mut self, carried: &[Carried], steps: impl FnOnce(&mut Self)) {
        for it in carried {
            self.known.insert(it.read.clone(), self.code.load(it.ty, it.slot));
        }
        steps(self);
        for it in carried {
            let value = self.read(&it.write, self.together.mask());
            self.code.store(value, it.slot);
        }
    }

    /// Writes the body of a loop once, for all the iterations that run side by side.
    pub(super) fn iteration(&mut self, it: &Loop, steps: impl FnOnce(&mut Self)) {
        let private: Vec<_> =
            it.private.iter().flat_map(|it| self.together.references(it)).collect();
        for reference in &private {
            let ty = self.type_of(reference);
            // So that no value seems to come from the iteration before.
            let slot = self.code.variable(self.code.cx.zero(ty));
            self.cells.insert(reference.clone(), Cell::Variable(slot, ty));
        }
        self.known.clear();
        steps(self);
        self.known.clear();
        private.iter().for_each(|reference| _ = self.cells.remove(reference));
    }
}
