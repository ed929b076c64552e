//! One loop, as a pass sees it.
//!
//! A loop pass may edit the preheader and the loop's blocks, add blocks, and add or remove edges
//! from any of those to the exit blocks. It keeps the preheader, and values leave only as arguments
//! on edges. It reports nothing: afterwards the unit sees from the edit record what happened, updates
//! dominators and loops, erases what can no longer run, queues new loops and restores canonical form.

use lapidary_analysis::{AliasAnalysis, Evolution, EvolutionMemo, Loop, LoopGraph, LoopHints};
use lapidary_ir::{
    Attr, Block, Body, Name, NamedAttr, Op, Spelling, Stamp, Symbol, Symbols, Value,
};
use lapidary_pass::{Checked, FunctionScope, Ir, PassContext, Settings, Unit};

use super::LoopShape;
use super::scopes::confine_scopes;
use crate::edit::cfg::erase_dead_block;

/// The context of a loop pass. Asking it for an analysis of the whole body costs that much each time.
pub type LoopContext<'a> = PassContext<'a, LoopUnit>;

/// A function's body, with the loop of it whose turn it is.
pub struct LoopUnit {
    /// The body.
    pub body: Body,
    /// Its loops and dominators, as of the last [update](Self::update).
    pub graph: LoopGraph,
    /// What scalar evolution has found out about this loop since then.
    #[doc(hidden)]
    pub memo: EvolutionMemo,
    /// The function that the body belongs to.
    pub function: Symbol,
    pub(super) shape: Option<LoopShape>,
    pub(super) updated_at: Stamp,
    /// The loops that wait for their turn, the next one last.
    pub(super) pending: Vec<Loop>,
    /// What may still be added to the function by copying loops, in the units of `OP_COST`.
    pub(super) growth_left: u32,
    /// Whether an edit may have cut off blocks outside its loop.
    pub(super) has_lost_exits: bool,
    /// The callee of the ops that declare alias scopes, if a loop holds one.
    pub(super) scope_declarer: Option<Value>,
}

impl Unit for LoopUnit {
    const NAME: &'static str = "loop";
    type Scope<'a> = FunctionScope<'a>;
    type Stamp = Stamp;

    fn stamp(&self) -> Stamp {
        self.body.stamp()
    }

    fn ir<'a>(&'a self, scope: &'a FunctionScope<'_>) -> Ir<'a> {
        self.body.ir(scope)
    }

    fn wants(&self, _: &FunctionScope<'_>, _: u64) -> bool {
        self.shape.is_some()
    }

    fn settle(&mut self) {
        self.update();
    }

    fn verify_analyses(&self, scope: &mut FunctionScope<'_>, settings: &Settings) -> Checked {
        self.body.verify_analyses(scope, settings)
    }
}

impl LoopUnit {
    /// The parts of the loop as of the last update; none once it is gone.
    pub fn shape(&self) -> Option<LoopShape> {
        self.shape.clone()
    }

    /// Those parts, unless the body is to be written as MLIR, whose loops keep their form.
    pub fn reshapable(&self) -> Option<LoopShape> {
        self.shape().filter(|_| self.body.spelling() == Spelling::Llvm)
    }

    /// Scalar evolution. After an edit that changes values or edges, first [update](Self::update).
    pub fn evolution<'a>(&'a mut self, symbols: &'a Symbols) -> Evolution<'a> {
        Evolution::new(&self.body, symbols, &self.graph, &mut self.memo)
    }

    /// Alias analysis for questions about the iterations of a loop.
    pub fn aliases<'a>(&self, symbols: &'a Symbols, shape: &LoopShape) -> AliasAnalysis<'a> {
        AliasAnalysis::new(symbols, self.function).with_loop(&self.body, self.ops(shape))
    }

    /// The blocks of a loop: the header first, and each before its successors but for back edges.
    pub fn blocks(&self, shape: &LoopShape) -> &[Block] {
        self.graph.loops.blocks(shape.id)
    }

    /// The ops of a loop, each after those that give its operands.
    pub fn ops(&self, shape: &LoopShape) -> impl Iterator<Item = Op> + use<'_> {
        self.blocks(shape).iter().flat_map(|&block| self.body.ops(block))
    }

    /// Whether a block lies in a loop.
    #[inline]
    pub fn contains(&self, shape: &LoopShape, block: Block) -> bool {
        self.graph.loops.contains(shape.id, block)
    }

    /// Whether a value is a constant or is defined outside a loop.
    #[inline]
    pub fn is_invariant(&self, shape: &LoopShape, value: Value) -> bool {
        self.body.defining_block(value).is_none_or(|home| !self.contains(shape, home))
    }

    /// Whether a loop holds no other.
    pub fn is_innermost(&self, shape: &LoopShape) -> bool {
        self.graph.loops.height(shape.id) == 1
    }

    /// Whether the function has an attribute.
    pub(crate) fn function_has(&self, symbols: &Symbols, key: Name) -> bool {
        symbols.cx().has_attr(symbols[self.function].function_attrs(), key)
    }

    /// Whether the function is to be small rather than fast.
    pub(crate) fn is_for_size(&self, symbols: &Symbols) -> bool {
        self.function_has(symbols, Name::OPTSIZE) || self.function_has(symbols, Name::MINSIZE)
    }

    /// The pragmas of a loop.
    pub fn hints(&self, shape: &LoopShape) -> LoopHints {
        LoopHints::on(&self.body, self.body.edge_op(shape.back))
    }

    /// Puts pragmas on the branch that closes a loop, or takes them off it.
    pub fn set_hints(&mut self, branch: Op, hints: LoopHints) {
        let (cx, notes) = (self.body.cx(), self.body.notes(branch));
        let notes = match hints.0 {
            Some(node) => cx.with_entry(notes, NamedAttr::new(Name::LOOP, Attr::Metadata(node))),
            None if !cx.has_attr(notes, Name::LOOP) => return,
            None => cx.retain_attrs(notes, |note| note.key != Name::LOOP),
        };
        self.body.set_notes(branch, notes);
    }

    /// Takes `cost` from what copying loops may add to the function, if that much is left.
    pub fn spend_growth(&mut self, cost: u32) -> bool {
        let left = self.growth_left.checked_sub(cost);
        self.growth_left = left.unwrap_or(self.growth_left);
        left.is_some()
    }

    /// Tells the user, if remarks are on, what was done to a loop or why it was left alone.
    pub fn remark(&self, cx: &mut LoopContext, shape: &LoopShape, text: impl FnOnce() -> String) {
        cx.remark(&self.body, self.body.edge_op(shape.back), text);
    }

    /// Catches up with the edits made so far. It runs by itself after each pass.
    ///
    /// The unit's loop is then the one with the same header, or else the one around the old latch.
    pub fn update(&mut self) {
        let now = self.body.stamp();
        let Some(old) = self.shape.take_if(|_| now != self.updated_at) else { return };
        let mut current = Some(old.id);
        if !now.same_cfg(self.updated_at) {
            let found = self.refresh(old.id, old.preheader);
            self.has_lost_exits |= old.exits.iter().any(|&it| self.body.edges_in(it).is_empty());
            let (loops, mut outer_first) = (&self.graph.loops, found.iter().rev().map(|it| it.0));
            current = (loops.headed_by(old.header))
                .or_else(|| outer_first.find(|&each| loops.contains(each, old.latch)));
            let new = found.iter().rev().filter(|&&(each, is_new)| is_new && Some(each) != current);
            self.pending.extend(new.map(|it| it.0));
        }
        self.turn_to(current);
    }

    /// Makes a loop the unit's, if it can be put into canonical form.
    pub(super) fn turn_to(&mut self, next: Option<Loop>) {
        self.shape = next.and_then(|next| self.canonicalize(next));
        self.memo.forget();
        self.updated_at = self.body.stamp();
    }

    pub(super) fn refresh(&mut self, edited: Loop, preheader: Block) -> Vec<(Loop, bool)> {
        let refreshed = self.graph.refresh(&self.body, edited, preheader);
        for &block in &refreshed.dead {
            let after: Vec<Block> = self.body.successors(block).collect();
            erase_dead_block(&mut self.body, block);
            let is_cut_off = |&next: &Block| {
                self.body.edges_in(next).is_empty() && self.graph.dominators.parent(next).is_some()
            };
            self.has_lost_exits |= after.iter().any(is_cut_off);
        }
        // A block that no longer leads back to its header has left the loop, with its accesses.
        if let Some(declarer) = self.scope_declarer {
            confine_scopes(
                &mut self.body,
                &self.graph.loops,
                declarer,
                self.graph.refreshed_blocks(),
            );
        }
        refreshed.loops
    }
}
