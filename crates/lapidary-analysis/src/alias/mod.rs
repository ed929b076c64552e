//! Alias analysis: whether two places in memory overlap, and what an op may do to one.
//!
//! Two places are told apart by their offsets from a common address, by the objects that they lie
//! in, or by the types and scopes that the front end gave the accesses.

mod footprint;
mod location;
mod metadata;
mod offsets;
mod origins;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use lapidary_ir::{
    Access, Accesses, Block, Body, Dict, Effects, Interface, Md, Name, Op, Symbol, Symbols, Table,
    Touches, Value, Views,
};
use rustc_hash::FxHashMap;

pub(crate) use self::footprint::argument_access;
pub use self::footprint::{BulkOp, Footprint, call_memory, is_hint, returns_twice};
pub use self::location::{Location, Span};
pub use self::metadata::{declared_scopes, scopes_in};
pub use self::origins::{Origin, Origins, underlying_object};
use crate::{Escape, Reach};

pub(crate) const READ_WRITE: Effects = Effects::READ.union(Effects::WRITE);

/// How two places lie to each other.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Alias {
    /// They share no byte.
    No,
    /// They may share some.
    May,
    /// They are the same bytes.
    Must,
}

/// When the two sides of a question run.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Iteration<'a> {
    /// In the same iteration of every loop: an SSA value means the same on both sides.
    Same,
    /// In any two iterations of the loop whose blocks this accepts, within one run of that loop.
    Of(&'a dyn Fn(Block) -> bool),
    /// At any two times during one call of the function.
    Any,
}

impl Iteration<'_> {
    fn repeats(self, body: &Body, block: Block) -> bool {
        match self {
            Self::Same => false,
            Self::Of(contains) => contains(block),
            Self::Any => body.entry_of(Body::ROOT) != Some(block),
        }
    }

    /// Whether `value` is the same on both sides.
    fn fixes(self, body: &Body, value: Value) -> bool {
        matches!(self, Self::Same)
            || body.defining_block(value).is_none_or(|block| !self.repeats(body, block))
    }
}

/// Answers questions about the memory of one function.
///
/// It costs nothing to make, and remembers what it finds. Ops may be moved, replaced and erased
/// meanwhile; after copying code, or letting an object escape, [forget](Self::forget) it all.
pub struct AliasAnalysis<'a> {
    symbols: &'a Symbols,
    function: Symbol,
    accesses: Interface<'a, Accesses>,
    touches: Interface<'a, Touches>,
    views: Interface<'a, Views>,
    reach: Option<Arc<Reach>>,
    locations: RefCell<Table<Op, Option<Location>>>,
    escapes: RefCell<FxHashMap<Value, Escape>>,
    choices: RefCell<FxHashMap<Value, Origins>>,
    types: RefCell<FxHashMap<(Md, Md), bool>>,
    scope_starts: OnceCell<metadata::ScopeStarts>,
    scope_starts_in_loop: Option<metadata::ScopeStarts>,
    /// Whether control can come back to a call along no edge, so that any op may follow any other.
    comes_back: OnceCell<bool>,
}

impl<'a> AliasAnalysis<'a> {
    /// The analysis of the body of `function`.
    pub fn new(symbols: &'a Symbols, function: Symbol) -> Self {
        let registry = symbols.cx().registry();
        let (accesses, touches, views) =
            (registry.interface(), registry.interface(), registry.interface());
        let (reach, locations, escapes, choices, types, scope_starts) = Default::default();
        Self {
            symbols,
            function,
            accesses,
            touches,
            views,
            reach,
            locations,
            escapes,
            choices,
            types,
            scope_starts,
            scope_starts_in_loop: None,
            comes_back: OnceCell::new(),
        }
    }

    /// Also tells ops that run before an object escapes from those after, and remembers places.
    ///
    /// No edge may be added then, and an address may be replaced only by an equal one.
    #[doc(hidden)]
    pub fn with_reach(self, reach: Arc<Reach>) -> Self {
        Self { reach: Some(reach), ..self }
    }

    /// Says which ops make up the loop of every [`Iteration::Of`], so that no such question reads
    /// the whole function.
    #[doc(hidden)]
    pub fn with_loop(self, body: &Body, ops: impl Iterator<Item = Op>) -> Self {
        Self { scope_starts_in_loop: Some(metadata::scope_starts(body, self.symbols, ops)), ..self }
    }

    /// Drops what was found out about the body.
    pub fn forget(&mut self) {
        (self.locations, self.escapes, self.choices, self.scope_starts) = Default::default();
        self.scope_starts_in_loop = None;
    }

    /// The module's globals.
    #[doc(hidden)]
    pub fn symbols(&self) -> &'a Symbols {
        self.symbols
    }

    /// The function that it is about.
    #[doc(hidden)]
    pub fn function(&self) -> Symbol {
        self.function
    }

    /// The attributes of the function's parameter at `index`.
    #[doc(hidden)]
    pub fn param_attrs(&self, index: usize) -> Dict {
        let function = self.symbols[self.function].as_function();
        function.map_or(Dict::EMPTY, |function| function.attrs.param(index))
    }

    /// The plain read or write that an op is.
    #[inline]
    pub fn access<'b>(&self, body: &'b Body, op: Op) -> Option<Access<'b>> {
        self.accesses.get(body.opcode(op))?.0(body, op)
    }

    /// The place that a plain read or write accesses.
    pub fn location(&self, body: &Body, op: Op) -> Option<Location> {
        let accesses = self.accesses.get(body.opcode(op))?;
        let known = self.locations.borrow()[op];
        if let Some(known) = known.filter(|known| origins::exists(body, known.base)) {
            return Some(known.noted(body.notes(op)));
        }
        let mut location = Location::of_access(body, op, &accesses.0(body, op)?);
        if let Some(touches) = self.touches.get(body.opcode(op)) {
            touches.0(body, op, &mut |touch| location.resource = touch.resource);
        }
        if self.reach.is_some() {
            self.locations.borrow_mut()[op] = Some(location);
        }
        Some(location)
    }

    /// Whether two places may share a byte.
    pub fn may_alias(
        &self,
        body: &Body,
        first: Location,
        second: Location,
        iteration: Iteration<'_>,
    ) -> bool {
        self.alias(body, first, second, iteration) != Alias::No
    }

    /// How two places lie to each other.
    pub fn alias(
        &self,
        body: &Body,
        first: Location,
        second: Location,
        iteration: Iteration<'_>,
    ) -> Alias {
        if first.resource != second.resource
            && ![first.resource, second.resource].contains(&Name::EMPTY)
        {
            return Alias::No;
        }
        // Where the offsets show an overlap, types are not asked: programs do pun through unions.
        if first.base == second.base && iteration.fixes(body, first.base) {
            return self.compare_parts(body, first, second, iteration);
        }
        let is_one_object = self.object(body, first.base) == self.object(body, second.base);
        if is_one_object && let Some(alias) = offsets::compare(body, first, second, iteration) {
            return alias;
        }
        let is_apart = !is_one_object && self.objects_exclude(body, first, second)
            || self.notes_exclude(body, first.notes, second.notes, iteration);
        if is_apart { Alias::No } else { Alias::May }
    }

    /// Whether two places lie in different objects, or apart in one that a choice may lead to.
    fn objects_exclude(&self, body: &Body, first: Location, second: Location) -> bool {
        let (ours, theirs) = (self.origins(body, first.base), self.origins(body, second.base));
        let mut may_share = false;
        let are_comparable = ours.iter().all(|&a| {
            theirs.iter().all(|&b| {
                may_share |= a.0 == b.0;
                a.0 == b.0 || self.are_distinct(body, a, b)
            })
        });
        are_comparable
            && (!may_share
                || self.each_choice_excludes(body, first, second)
                || self.each_choice_excludes(body, second, first))
    }

    /// Whether `choice` is based on a select or a block argument, each of whose inputs avoids `other`.
    fn each_choice_excludes(&self, body: &Body, choice: Location, other: Location) -> bool {
        let avoids = |&input: &Value| {
            let found = Location::new(body, input, choice.span);
            let place = Location { start: found.start.wrapping_add(choice.start), ..found };
            // The choice may have been made in an earlier iteration.
            if place.base == other.base && Iteration::Any.fixes(body, place.base) {
                return self.compare_parts(body, place, other, Iteration::Any) == Alias::No;
            }
            let theirs = self.origins(body, other.base);
            self.origins(body, input)
                .iter()
                .all(|&a| theirs.iter().all(|&b| self.are_distinct(body, a, b)))
        };
        origins::inputs(body, choice.base).is_some_and(|inputs| inputs.iter().all(avoids))
    }

    /// How two places with one base lie.
    fn compare_parts(
        &self,
        body: &Body,
        first: Location,
        second: Location,
        iteration: Iteration<'_>,
    ) -> Alias {
        let gap = i128::from(first.start) - i128::from(second.start);
        let is_same = match (first.span, second.span) {
            (Span::Key(ours), Span::Key(theirs)) if gap == 0 => {
                if ours != theirs && ours.is_const() && theirs.is_const() {
                    return Alias::No;
                }
                ours == theirs && iteration.fixes(body, ours)
            }
            (Span::Element(ours), Span::Element(theirs)) if gap == 0 => {
                let place = |op| {
                    let access = body.is_live(op).then(|| self.access(body, op))??;
                    let is_fixed = access.indices.iter().all(|&index| iteration.fixes(body, index));
                    is_fixed.then(|| (access.indices, access.offset, access.ty, body.props(op)))
                };
                place(ours).is_some_and(|ours| Some(ours) == place(theirs))
            }
            _ => return offsets::compare_at(body, first, second, gap),
        };
        if is_same && first.resource == second.resource { Alias::Must } else { Alias::May }
    }

    fn notes_exclude(
        &self,
        body: &Body,
        first: Dict,
        second: Dict,
        iteration: Iteration<'_>,
    ) -> bool {
        if first == Dict::EMPTY || second == Dict::EMPTY {
            return false;
        }
        let cx = body.cx();
        if let Some(tags) = cx.md_attr(first, Name::TBAA).zip(cx.md_attr(second, Name::TBAA))
            && tags.0 != tags.1
        {
            let compare = || metadata::types_may_alias(cx, tags.0, tags.1);
            if !*self.types.borrow_mut().entry(tags).or_insert_with(compare) {
                return true;
            }
        }
        let holds = |scope| self.scope_holds(body, scope, iteration);
        metadata::scopes_exclude(cx, first, second, &holds)
            || metadata::scopes_exclude(cx, second, first, &holds)
    }

    /// A scope speaks only of the accesses between one run of its declaration and the next.
    fn scope_holds(&self, body: &Body, scope: Md, iteration: Iteration<'_>) -> bool {
        let find = || metadata::scope_starts(body, self.symbols, body.all_ops());
        let starts = || match (iteration, &self.scope_starts_in_loop) {
            (Iteration::Of(_), Some(starts)) => starts,
            _ => self.scope_starts.get_or_init(find),
        };
        let is_fixed =
            |&block: &Block| body.is_block_live(block) && !iteration.repeats(body, block);
        matches!(iteration, Iteration::Same)
            || starts().get(&scope).is_none_or(|blocks| blocks.iter().all(is_fixed))
    }

    /// A place as it can be compared with accesses of other iterations: without scopes that end sooner.
    #[doc(hidden)]
    pub fn carried(&self, body: &Body, location: Location, iteration: Iteration<'_>) -> Location {
        let holds = |scope| self.scope_holds(body, scope, iteration);
        let all_hold = metadata::all_scopes(body.cx(), location.notes, holds);
        if all_hold { location } else { location.unscoped(body) }
    }

    /// Whether nothing writes a place while the function runs.
    pub fn is_constant(&self, body: &Body, location: Location) -> bool {
        let is_constant = |&(object, origin): &(Value, Origin)| match (origin, body.def(object)) {
            (Origin::Global(symbol), _) => {
                self.symbols[symbol].as_variable().is_some_and(|variable| variable.constant)
            }
            (Origin::Restricted, lapidary_ir::Def::Arg(_, index)) => {
                body.cx().has_attr(self.param_attrs(index as usize), Name::READONLY)
            }
            _ => false,
        };
        metadata::is_immutable(body.cx(), location.notes)
            || self.origins(body, location.base).iter().all(is_constant)
    }

    /// Looks at what becomes of a local object, or of any other pointer.
    #[doc(hidden)]
    pub fn with_escape<T>(&self, body: &Body, object: Value, look: impl FnOnce(&Escape) -> T) -> T {
        let find = || Escape::of(body, self.symbols, object);
        look(self.escapes.borrow_mut().entry(object).or_insert_with(find))
    }

    /// What code that is not handed a local object can do to it, by the end of `op` or else at all.
    #[doc(hidden)]
    pub fn exposure(&self, body: &Body, object: Value, op: Option<Op>) -> Effects {
        let comes_back = || body.all_ops().any(|op| returns_twice(body, self.symbols, op));
        self.with_escape(body, object, |escape| match (op, &self.reach) {
            (Some(op), Some(reach)) => escape.exposure_where(|capture| {
                capture == op
                    || !body.is_live(capture)
                    || reach.may_reach(body, capture, op)
                    || *self.comes_back.get_or_init(comes_back)
            }),
            _ => escape.exposure_where(|_| true),
        })
    }

    /// Whether `op` may read a place, and whether it may write it.
    pub fn effects_on(
        &self,
        body: &Body,
        op: Op,
        location: Location,
        iteration: Iteration<'_>,
    ) -> Effects {
        self.access_to(body, op, location, iteration, READ_WRITE)
    }

    /// Whether `op` may change what a place holds. So does the op that allocates it.
    pub fn may_write(
        &self,
        body: &Body,
        op: Op,
        location: Location,
        iteration: Iteration<'_>,
    ) -> bool {
        !self.access_to(body, op, location, iteration, Effects::WRITE).is_empty()
    }

    /// Whether `op` may depend on what a place holds.
    pub fn may_read(
        &self,
        body: &Body,
        op: Op,
        location: Location,
        iteration: Iteration<'_>,
    ) -> bool {
        !self.access_to(body, op, location, iteration, Effects::READ).is_empty()
    }
}
