//! What a region does, in polynomials. Most regions that have no model fail here, before isl runs.

mod control;
mod uses;

use lapidary_analysis::affine::{
    Affine, Atom, Fits, Invariant, Obstacle, Outline, Polynomial, Root,
};
use lapidary_analysis::{AliasAnalysis, BulkOp, Iteration, Location, Span, is_always_readable};
use lapidary_ir::{Body, Intrinsic, Op, Opcode, Symbols, Type, Value};

pub(crate) use self::control::Control;
pub(crate) use self::uses::{Kind, Uses, Variable};
use crate::build::Source;
use crate::program::only_error;

/// The most loads and stores of a region.
const MOST_TOUCHES: usize = 600;

/// Where an array is found: an invariant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Base {
    /// It points into the array.
    Direct(usize),
    /// It points into a table of pointers to the rows.
    Rows(usize),
}

impl Base {
    pub(crate) fn pointer(self) -> usize {
        let (Self::Direct(id) | Self::Rows(id)) = self;
        id
    }
}

/// A read or a write of an element.
#[derive(Clone, Debug)]
pub(crate) struct Touch {
    pub(crate) op: Op,
    pub(crate) is_write: bool,
    pub(crate) part: usize,
    pub(crate) base: Base,
    /// For a row, the load of its pointer and how many bytes into the table that is.
    pub(crate) row: Option<(Op, Polynomial)>,
    /// The bytes past the base or the row; for a `memref`, the subscripts.
    pub(crate) offsets: Vec<Polynomial>,
    pub(crate) ty: Type,
    pub(crate) align: u64,
}

/// A region, as far as it can be understood without integer sets.
pub(crate) struct Survey<'a> {
    pub(crate) body: &'a Body,
    pub(crate) symbols: &'a Symbols,
    pub(crate) outline: &'a Outline,
    pub(crate) affine: Affine<'a>,
    pub(crate) aliases: AliasAnalysis<'a>,
    pub(crate) control: Control,
    pub(crate) uses: Uses,
    /// All writes, and the reads whose values are needed.
    pub(crate) touches: Vec<Touch>,
    /// What the subscripts and the values rest on.
    pub(crate) fits: Vec<Fits>,
}

impl<'a> Survey<'a> {
    /// The ops in `varying` are not taken for invariants. More may join them.
    pub(crate) fn of(source: &Source<'a>, varying: &mut Vec<Op>) -> Result<Self, Obstacle> {
        let Source { body, symbols, outline, .. } = *source;
        let mut this = loop {
            let mut this = Self {
                body,
                symbols,
                outline,
                affine: Affine::new(body, symbols, outline, varying),
                aliases: AliasAnalysis::new(symbols, source.function),
                control: Control::default(),
                uses: Uses::default(),
                touches: Vec::new(),
                fits: Vec::new(),
            };
            for op in outline.ops() {
                if this.affine.stored(op).is_some() || BulkOp::of(body, symbols, op).is_some() {
                    this.add_touch(op, true)?;
                }
            }
            let overwritten = this.overwritten_loads();
            if overwritten.is_empty() {
                break this;
            }
            varying.extend(overwritten);
        };
        this.control = Control::of(outline, &mut this.affine)?;
        this.find_uses(source)?;
        this.check_copies()?;
        this.check_errno()?;
        Ok(this)
    }

    fn add_touch(&mut self, op: Op, is_write: bool) -> Result<Base, Obstacle> {
        let blame = |it: Obstacle| Obstacle {
            reason: format!("an address is not affine in the loop counters: {}", it.reason),
            ..it
        };
        let place = self.affine.place(op, is_write).map_err(blame)?;
        self.fits.extend(place.fits);
        let (base, row) = match place.answer.root {
            Root::Invariant(id) => (Base::Direct(id), None),
            Root::Row(load) => {
                let table = self.affine.place(load, false).map_err(blame)?;
                self.fits.extend(table.fits);
                let (Root::Invariant(id), [offset]) =
                    (table.answer.root, &table.answer.offsets[..])
                else {
                    return Err(Obstacle::new(
                        load,
                        "the array is reached through more than two levels of pointers; use one block of memory",
                    ));
                };
                if self.body.result_type(load) != self.body.ty(self.affine.invariant_value(id)) {
                    return Err(Obstacle::new(
                        load,
                        "the rows lie in another address space than their table",
                    ));
                }
                (Base::Rows(id), Some((load, offset.clone())))
            }
        };
        if self.touches.len() == MOST_TOUCHES {
            return Err(Obstacle::new(op, "there are too many loads and stores"));
        }
        let (part, place) = (self.part_of(op), place.answer);
        self.touches.push(Touch {
            op,
            is_write,
            part,
            base,
            row,
            offsets: place.offsets,
            ty: place.ty,
            align: place.align,
        });
        Ok(base)
    }

    pub(crate) fn part_of(&self, op: Op) -> usize {
        self.outline.place_of(op).map_or(0, |it| it.0)
    }

    pub(crate) fn size_of(&self, ty: Type) -> i128 {
        self.body.cx().layout(ty).map_or(1, |it| it.size.max(1).into())
    }

    /// Whether two accesses, each with whether it writes, may ever touch the same byte.
    pub(crate) fn may_alias(&self, first: (Op, bool), second: (Op, bool)) -> bool {
        let location = |(op, is_write)| {
            let location = match BulkOp::of(self.body, self.symbols, op) {
                Some(bulk) if is_write => Some(bulk.target(self.body)),
                Some(bulk) => bulk.source(self.body),
                None => self.aliases.location(self.body, op),
            };
            location.map(|it| Location { span: Span::Anywhere, ..it })
        };
        let both = location(first).zip(location(second));
        both.is_none_or(|(first, second)| {
            self.aliases.may_alias(self.body, first, second, Iteration::Any)
        })
    }

    /// The loads from one address that a store to the same array may well hit, or a call that sets
    /// `errno`.
    fn overwritten_loads(&mut self) -> Vec<Op> {
        let (mut overwritten, sets_errno) = (Vec::new(), self.errors().next().is_some());
        for op in self.outline.ops().filter(|&op| self.body.opcode(op) == Opcode::LOAD) {
            let place = self
                .affine
                .invariant_of(self.body.result(op))
                .and_then(|_| self.affine.place(op, false).ok());
            let Some(place) = place.map(|it| it.answer) else { continue };
            let hits = |store: &Touch| {
                let gap = || (store.offsets[0].clone() - place.offsets[0].clone()).as_number();
                matches!(store.base, Base::Direct(id) if place.root == Root::Invariant(id))
                    && gap().is_none_or(|gap| {
                        gap < self.size_of(place.ty) && -gap < self.size_of(store.ty)
                    })
                    && self.may_alias((store.op, true), (op, false))
            };
            let is_set =
                matches!(place.root, Root::Invariant(id) if sets_errno && self.is_errno(id));
            overwritten.extend((is_set || self.touches.iter().any(hits)).then_some(op));
        }
        overwritten
    }

    /// A `memmove` is a rising loop only between two arrays.
    fn check_copies(&self) -> Result<(), Obstacle> {
        for read in self.touches.iter().filter(|it| !it.is_write) {
            if self.body.intrinsic(self.symbols, read.op) == Some(Intrinsic::Memmove)
                && self
                    .touches
                    .iter()
                    .any(|it| it.is_write && it.op == read.op && it.base == read.base)
            {
                return Err(Obstacle::new(read.op, "`memmove` shifts the elements of one array"));
            }
        }
        Ok(())
    }

    /// For each call that may set `errno`, the one value that it may give it, if it has just one.
    fn errors(&self) -> impl Iterator<Item = Option<&'static str>> {
        let (body, symbols) = (self.body, self.symbols);
        let sets_it = move |&op: &Op| {
            !body.effects(symbols, op).is_pure() && Affine::is_function(body, symbols, op)
        };
        self.outline.ops().filter(sets_it).map(move |op| {
            let callee = body.cx().as_symbol(body.as_call(symbols, op)?.callee)?;
            only_error(&symbols.display_name(callee))
        })
    }

    /// Whether `errno` ends up the same in whatever order the calls run.
    fn errors_agree(&self) -> bool {
        let mut errors = self.errors();
        errors.next().is_none_or(|first| errors.all(|other| first.is_some() && other == first))
    }

    /// Whether an invariant may be the address of `errno`, as the C library gives it.
    fn is_errno(&self, pointer: usize) -> bool {
        let (body, symbols) = (self.body, self.symbols);
        let origins = self.aliases.origins(body, self.affine.invariant_value(pointer));
        origins.iter().any(|&(object, _)| match body.defining_op(object) {
            Some(op) => body.opcode(op) == Opcode::CALL && body.effects(symbols, op).is_pure(),
            None => {
                body.cx().as_symbol(object).is_some_and(|it| symbols.display_name(it) == "errno")
            }
        })
    }

    /// Calls that set `errno` may move past loads and stores, so none of those may touch it.
    fn check_errno(&self) -> Result<(), Obstacle> {
        let is_errno = |touch: &&Touch| self.is_errno(touch.base.pointer());
        match self.errors().next().and_then(|_| self.touches.iter().find(is_errno)) {
            Some(touch) => {
                Err(Obstacle::new(touch.op, "it uses `errno`, which calls in the loops set"))
            }
            None => Ok(()),
        }
    }

    /// The invariants that one is computed from, itself included, in the order of their numbers.
    pub(crate) fn ingredients(&self, of: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut pending, mut found): (Vec<usize>, _) = (of.into_iter().collect(), Vec::new());
        while let Some(id) = pending.pop() {
            if !found.contains(&id) {
                found.push(id);
                if let Invariant::Computed { operands, .. } = self.affine.invariant(id) {
                    pending.extend(operands);
                }
            }
        }
        found.sort_unstable();
        found
    }

    /// The first op that computes an invariant, unless it comes from outside.
    pub(crate) fn op_of(&self, invariant: usize) -> Option<Op> {
        match self.affine.invariant(invariant) {
            Invariant::Computed { before: None, ops, .. } => Some(ops[0]),
            _ => None,
        }
    }

    /// Whether an op may run anywhere, on any operands.
    fn is_harmless(&self, op: Op) -> bool {
        let body = self.body;
        let is_dimension = |[memref, position]: [Value; 2]| {
            let rank = body.cx().as_memref(body.ty(memref)).map_or(0, |it| it.dims.len());
            body.known_number(body.see_constant(position))
                .is_some_and(|it| (0..rank as i64).contains(&it))
        };
        body.effects(self.symbols, op).is_speculatable()
            || body.operands_of(body.result(op), Opcode::MEMREF_DIM).is_some_and(is_dimension)
    }

    /// Whether the op of an invariant may be run only where the source runs it.
    pub(crate) fn is_risky(&self, invariant: usize) -> bool {
        let body = self.body;
        self.op_of(invariant).is_some_and(|op| match body.opcode(op) {
            Opcode::LOAD => {
                let (size, align) = (self.size_of(body.result_type(op)), body.flags(op).align());
                !is_always_readable(
                    body,
                    self.symbols,
                    body.operand(op, 0),
                    size as u64,
                    align.unwrap_or(1),
                )
            }
            _ => !self.is_harmless(op),
        })
    }

    /// The invariants that a number mentions.
    pub(crate) fn invariants_in(&self, number: &Polynomial) -> impl Iterator<Item = usize> + use<> {
        self.affine.leaves(number).into_iter().filter_map(|atom| match atom {
            Atom::Invariant(id) => Some(id),
            _ => None,
        })
    }
}
