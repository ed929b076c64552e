//! What a loop does to memory, and which addresses can be read before it.

use lapidary_analysis::{AliasAnalysis, Iteration, Location, is_always_readable};
use lapidary_ir::{Body, Def, Effects, Intrinsic, Name, Op, Opcode, Traits};

use crate::loops::{LoopShape, LoopUnit};

/// How many alias questions any loop may ask, and how many more for each op that touches memory.
const QUESTIONS: (usize, usize) = (2000, 16);

/// How many ops before a loop are searched for an access that shows an address to be readable.
const MAX_SEARCHED: usize = 32;

pub(super) struct LoopMemory<'a> {
    pub(super) alias: AliasAnalysis<'a>,
    /// The ops that may write, calls first, since they most often end a search.
    pub(super) writers: Vec<Op>,
    /// The ops that only read.
    pub(super) readers: Vec<Op>,
    /// Whether an op may leave the loop other than by an edge.
    pub(super) may_stop: bool,
    pub(super) declares_scopes: bool,
    questions_left: usize,
}

impl<'a> LoopMemory<'a> {
    pub(super) fn new(unit: &LoopUnit, shape: &LoopShape, alias: AliasAnalysis<'a>) -> Self {
        let (body, symbols) = (&unit.body, alias.symbols());
        let (mut writers, mut stores, mut readers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut may_stop, mut declares_scopes) = (false, false);
        for op in unit.ops(shape) {
            let effects = body.effects(symbols, op);
            may_stop |= !effects.always_continues();
            if !effects.intersects(Effects::WRITE | Effects::ALLOCATE) {
                readers.extend(effects.contains(Effects::READ).then_some(op));
            } else if body.has_traits(op, Traits::CALL) {
                declares_scopes |= body.intrinsic(symbols, op) == Some(Intrinsic::NoAliasScopeDecl);
                writers.push(op);
            } else {
                stores.push(op);
            }
        }
        writers.append(&mut stores);
        let questions_left = QUESTIONS.0 + QUESTIONS.1 * (writers.len() + readers.len());
        Self { alias, writers, readers, may_stop, declares_scopes, questions_left }
    }

    /// Whether an op of the loop, other than the `ignored`, may do `access` to a place.
    pub(super) fn may_access(
        &mut self,
        unit: &LoopUnit,
        shape: &LoopShape,
        place: Location,
        access: Effects,
        ignored: impl Fn(Op) -> bool,
    ) -> bool {
        let (body, contains) = (&unit.body, |block| unit.contains(shape, block));
        let is_read = access == Effects::READ;
        let readers = if is_read { &self.readers[..] } else { &[] };
        self.writers.iter().chain(readers).any(|&op| {
            let Some(left) = self.questions_left.checked_sub(1) else { return true };
            self.questions_left = left;
            let ask = if is_read { AliasAnalysis::may_read } else { AliasAnalysis::may_write };
            body.is_live(op)
                && contains(body.block_of(op))
                && !ignored(op)
                && ask(&self.alias, body, op, place, Iteration::Of(&contains))
        })
    }

    /// Whether what an op reads stays the same all through the loop.
    pub(super) fn keeps_input_of(&mut self, unit: &LoopUnit, shape: &LoopShape, op: Op) -> bool {
        let body = &unit.body;
        if self.writers.is_empty() || body.cx().has_attr(body.notes(op), Name::INVARIANT_LOAD) {
            return true;
        }
        let read = self.alias.footprint(body, op);
        let mut places = read.places.iter().map(|place| place.0);
        read.escaped.iter().all(|kind| kind.1.is_empty())
            && (read.errno | read.hidden | read.everything).is_empty()
            && !places.any(|place| self.may_access(unit, shape, place, Effects::WRITE, |_| false))
    }

    /// Whether the place of a `load` or `store` can be read at the end of the preheader.
    pub(super) fn is_readable_before(&self, unit: &LoopUnit, shape: &LoopShape, op: Op) -> bool {
        let (body, symbols) = (&unit.body, self.alias.symbols());
        let access = self.alias.access(body, op).filter(|access| access.indices.is_empty());
        let size = access.and_then(|access| Some(body.cx().layout(access.ty)?.store_size));
        let (Some(access), Some(size), Some(align)) = (access, size, body.flags(op).align()) else {
            return false;
        };
        matches!(body.opcode(op), Opcode::LOAD | Opcode::STORE)
            && !is_sanitized(unit, self)
            && (is_always_readable(body, symbols, access.base, size, align)
                || self.is_promised_readable(body, access.base, size, align)
                || self.was_just_accessed(body, shape.entry_jump(body), op))
    }

    /// Whether an address lies in what a parameter is `dereferenceable` for, as a reference is.
    fn is_promised_readable(
        &self,
        body: &Body,
        address: lapidary_ir::Value,
        size: u64,
        align: u64,
    ) -> bool {
        let (cx, found) = (body.cx(), body.offset_from_base(address));
        let (Def::Arg(block, index), Ok(start)) =
            (body.def(found.base), u64::try_from(found.bytes))
        else {
            return false;
        };
        let promised = |key| cx.int_attr(self.alias.param_attrs(index as usize), key);
        body.entry_of(Body::ROOT) == Some(block)
            && promised(Name::DEREFERENCEABLE).is_some_and(|bytes| start + size <= bytes)
            && promised(Name::ALIGN).unwrap_or(1) >= align
            && start.is_multiple_of(align)
    }

    /// Whether the place of `op` is accessed on the one way to `end`, and nothing may free it since.
    fn was_just_accessed(&self, body: &Body, end: Op, op: Op) -> bool {
        let place = |op| {
            let access = self.alias.access(body, op)?;
            let found = body.offset_from_base(access.base);
            Some((found.base, found.bytes, access.ty))
        };
        let earlier = std::iter::successors(Some(end), |&later| {
            body.prev_op(later).or_else(|| match *body.edges_in(body.block_of(later)) {
                [edge] => Some(body.edge_op(edge)),
                _ => None,
            })
        });
        let keeps_memory = |&other: &Op| {
            place(other).is_some()
                || !body.effects(self.alias.symbols(), other).contains(Effects::WRITE)
        };
        earlier.take(MAX_SEARCHED).take_while(keeps_memory).any(|other| {
            place(other) == place(op) && body.flags(other).align() >= body.flags(op).align()
        })
    }
}

/// A sanitizer reports a read that the program did not make.
fn is_sanitized(unit: &LoopUnit, memory: &LoopMemory) -> bool {
    let (cx, symbols) = (unit.body.cx(), memory.alias.symbols());
    let attrs = cx.entries(symbols[unit.function].function_attrs());
    attrs.iter().any(|attr| cx.bytes(attr.key).starts_with(b"sanitize_"))
}
