//! Copying the code of a loop within its function, folding what becomes constant on the way.

use lapidary_analysis::{LoopHints, declared_scopes, scopes_in};
use lapidary_ir::{
    Attr, Block, Body, Constant, Dict, Edge, Intrinsic, Md, MdKind, MdNode, MdOperand, Name,
    NamedAttr, NewOp, Op, Opcode, Point, Symbols, Target, Traits, Type, Value,
};
use rustc_hash::FxHashMap;

use super::{LoopShape, LoopUnit};
use crate::edit::cfg::{Args, append_jump};

/// What became of the values and blocks that were copied.
#[derive(Default)]
pub struct LoopCopy {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    /// A scope that is declared in the copied code speaks of one run of it, so the copy has its own.
    scopes: FxHashMap<Md, Md>,
    /// The copy of the edge back to the header, unless it is never taken.
    pub back: Option<Edge>,
}

/// Whether a copy of an op, reached on other paths, keeps the program's meaning.
fn can_copy(body: &Body, symbols: &Symbols, op: Op) -> bool {
    let is_unique = |call: lapidary_ir::Call| {
        [Name::NODUPLICATE, Name::CONVERGENT, Name::RETURNS_TWICE].iter().any(|&key| call.has(key))
    };
    // The copies of an `alloca` would meet in an argument, whose lifetime cannot be marked.
    !matches!(
        body.opcode(op),
        Opcode::INDIRECTBR | Opcode::CALLBR | Opcode::UNKNOWN | Opcode::ALLOCA
    ) && body.result_type(op) != Type::TOKEN
        && !body.as_call(symbols, op).is_some_and(is_unique)
        && body.intrinsic(symbols, op) != Some(Intrinsic::FrameBound)
}

/// The cost of some blocks, if they may be copied and it is at most `limit`.
pub(super) fn cost_of_copying(
    body: &Body,
    symbols: &Symbols,
    target: &dyn Target,
    blocks: &[Block],
    limit: u32,
) -> Option<u32> {
    blocks.iter().try_fold(0, |cost, &block| {
        body.label(block).is_none().then_some(())?;
        // Even an op that is free at run time takes time to copy.
        body.ops(block).try_fold(cost, |cost: u32, op| {
            let cost = cost.saturating_add(target.cost(body, symbols, op).max(1));
            (cost <= limit && can_copy(body, symbols, op)).then_some(cost)
        })
    })
}

impl LoopCopy {
    /// What stands for a value in the copy.
    #[inline]
    pub fn value(&self, value: Value) -> Value {
        if value.is_const() { value } else { self.values.get(&value).copied().unwrap_or(value) }
    }

    /// The copy of a block; the block itself if it has none.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// Has the copy use `new` in place of `old`.
    pub fn substitute(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    pub(super) fn map(&self, values: &[Value]) -> Args {
        values.iter().map(|&value| self.value(value)).collect()
    }

    pub(super) fn declares_scopes(&self) -> bool {
        !self.scopes.is_empty()
    }

    fn scope_list(&self, body: &Body, list: Md) -> Md {
        let scopes = body.cx().md_operands(list).iter().map(|&operand| match operand {
            MdOperand::Node(scope) => MdOperand::Node(*self.scopes.get(&scope).unwrap_or(&scope)),
            other => other,
        });
        body.cx().md(MdKind::Tuple(scopes.collect()))
    }

    /// Makes new scopes for those that `blocks` declare. In a rotated loop, accesses come before
    /// their declaration, so this is done before anything is copied.
    pub(super) fn renew_scopes(&mut self, body: &Body, symbols: &Symbols, blocks: &[Block]) {
        let (cx, ops) = (body.cx(), blocks.iter().flat_map(|&block| body.ops(block)));
        let lists = ops.filter_map(|op| declared_scopes(body, symbols, op));
        for scope in lists.flat_map(|list| scopes_in(cx, list)) {
            self.scopes.entry(scope).or_insert_with(|| {
                let copy = cx.reserve_md();
                let domain = cx.md_operands(scope).iter().skip(1).copied();
                let operands = [MdOperand::Node(copy)].into_iter().chain(domain).collect();
                cx.define_md(copy, MdNode { distinct: true, kind: MdKind::Tuple(operands) });
                copy
            });
        }
    }

    fn notes(&self, body: &Body, mut notes: Dict) -> Dict {
        for key in [Name::ALIAS_SCOPE, Name::NOALIAS].into_iter().filter(|_| self.declares_scopes())
        {
            if let Some(list) = body.cx().md_attr(notes, key) {
                let note = NamedAttr::new(key, Attr::Metadata(self.scope_list(body, list)));
                notes = body.cx().with_entry(notes, note);
            }
        }
        notes
    }

    /// Copies the debug records before an op to the end of a block.
    fn copy_records(&self, body: &mut Body, op: Op, to: Block) {
        let records: Vec<_> = body.debug_records_before(op).collect();
        for record in records {
            let operands = self.map(body.debug_operands(record));
            body.add_debug_record(Point::End(to), body.debug_record(record), &operands);
        }
    }

    /// Copies an op without its edges, unless it folds.
    fn copy_op(&mut self, body: &mut Body, symbols: &Symbols, op: Op, to: Block) -> Option<Op> {
        let mut operands = self.map(body.operands(op));
        if body.result_type(op) != Type::VOID
            && !body.has_traits(op, Traits::TERMINATOR)
            && *operands != *body.operands(op)
            && let Some(folded) = body.fold_with(symbols, op, &operands)
            && body.effects(symbols, op).is_removable()
        {
            self.substitute(body.result(op), folded);
            return None;
        }
        if let Some(list) = declared_scopes(body, symbols, op) {
            let list = Constant::Metadata(self.scope_list(body, list));
            operands[1] = body.cx().constant(Type::METADATA, list);
        }
        let NewOp { opcode, ty, flags, props, notes, location, origin, .. } = body.describe(op);
        let notes = self.notes(body, notes);
        let new = NewOp { opcode, ty, operands: &operands, flags, props, notes, location, origin };
        let copy = body.insert(Point::End(to), new);
        if ty != Type::VOID {
            body.set_value_name(body.result(copy), body.value_name(body.result(op)));
            self.substitute(body.result(op), body.result(copy));
        }
        Some(copy)
    }

    /// Appends the ops of one block to another. Returns the new terminator, which has no edges yet,
    /// and the edges of the old one that it may take.
    pub(super) fn copy_ops(
        &mut self,
        body: &mut Body,
        symbols: &Symbols,
        from: Block,
        to: Block,
    ) -> Option<(Op, Vec<Edge>)> {
        let mut op = body.first_op(from)?;
        while let Some(next) = body.next_op(op) {
            self.copy_records(body, op, to);
            self.copy_op(body, symbols, op, to);
            op = next;
        }
        self.copy_records(body, op, to);
        let decide = body.info(op).taken_edge.filter(|_| body.edges(op).len() > 1);
        let Some(taken) = decide.and_then(|it| it(body, op, &self.map(body.operands(op)))) else {
            return Some((self.copy_op(body, symbols, op, to)?, body.edges(op).to_vec()));
        };
        let notes = body.cx().retain_attrs(body.notes(op), |note| note.key == Name::LOOP);
        let jump =
            NewOp { notes, ..NewOp::new(Opcode::JUMP, Type::VOID, &[]).located_like(body, op) };
        Some((body.insert(Point::End(to), jump), vec![body.edges(op)[taken]]))
    }

    /// Makes the copy of a block, with the arguments for which nothing was substituted.
    fn start_block(&mut self, body: &mut Body, block: Block, before: Block) -> Block {
        let copy = body.new_block();
        body.place_block(copy, body.region_of(block), Some(before));
        body.set_block_name(copy, body.block_name(block));
        self.blocks.insert(block, copy);
        for arg in Args::from(body.block_args(block)) {
            self.values.entry(arg).or_insert_with(|| {
                let new = body.add_block_arg(copy, body.ty(arg));
                body.set_value_name(new, body.value_name(arg));
                body.set_arg_info(new, body.arg_info(arg));
                new
            });
        }
        copy
    }
}

impl LoopUnit {
    /// The cost of a loop, if it may be copied and that is at most `limit`.
    pub fn cost_of_copying(
        &self,
        symbols: &Symbols,
        target: &dyn Target,
        shape: &LoopShape,
        limit: u32,
    ) -> Option<u32> {
        cost_of_copying(&self.body, symbols, target, self.blocks(shape), limit)
    }

    /// Copies the blocks of a loop that can run, given what `copy` substitutes. Nothing enters the
    /// copy yet. Its back edge leads to the old header, and its exits to the old exit blocks.
    ///
    /// The loop [may be copied](Self::cost_of_copying), and its debug records are
    /// [closed](Self::close_debug_records).
    pub(crate) fn copy_blocks(
        &mut self,
        symbols: &Symbols,
        shape: &LoopShape,
        copy: &mut LoopCopy,
    ) {
        let (body, loops) = (&mut self.body, &self.graph.loops);
        copy.renew_scopes(body, symbols, loops.blocks(shape.id));
        copy.start_block(body, shape.header, shape.header);
        for &block in loops.blocks(shape.id) {
            let Some(&new) = copy.blocks.get(&block) else { continue };
            body.place_block(new, body.region_of(block), Some(shape.header));
            if let (&[edge], None) = (body.edges_in(new), loops.headed_by(block)) {
                let passed = std::iter::zip(body.block_args(block), body.edge_args(edge));
                copy.values.extend(passed.map(|(&arg, &value)| (arg, value)));
                body.remove_block_args(new, |_| true);
            }
            let Some((branch, edges)) = copy.copy_ops(body, symbols, block, new) else { continue };
            let goes_back = |&edge: &Edge| {
                loops.headed_by(body.target(edge)).is_some_and(|it| loops.contains(it, block))
            };
            if body.opcode(branch) == Opcode::JUMP && !edges.iter().any(goes_back) {
                body.set_notes(branch, Dict::EMPTY);
            }
            for edge in edges {
                let (mut target, args) = (body.target(edge), copy.map(body.edge_args(edge)));
                if target != shape.header && loops.contains(shape.id, target) {
                    let known = copy.blocks.get(&target).copied();
                    target = known.unwrap_or_else(|| copy.start_block(body, target, shape.header));
                }
                let new_edge = body.add_edge(branch, target, &args);
                copy.back = if edge == shape.back { Some(new_edge) } else { copy.back };
            }
        }
    }

    /// Makes a second loop like one that [may be copied](Self::cost_of_copying), with the same
    /// exits. Nothing enters it yet.
    pub fn clone_loop(
        &mut self,
        symbols: &Symbols,
        shape: &LoopShape,
        mut copy: LoopCopy,
    ) -> LoopCopy {
        self.close_debug_records(shape);
        self.copy_blocks(symbols, shape, &mut copy);
        if let Some(back) = copy.back {
            let args = Args::from(self.body.edge_args(back));
            self.body.redirect_edge(back, copy.block(shape.header), &args);
            let hints = self.hints(shape);
            let own = hints.0.and_then(|_| hints.edited(self.body.cx(), &[], &[]).0);
            self.set_hints(self.body.edge_op(back), LoopHints(own));
        }
        copy
    }

    /// Puts one iteration of a loop, in straight line, on an edge that leads to its header.
    /// The back edge of the copy then does, unless that iteration never comes back.
    ///
    /// The loop [may be copied](Self::cost_of_copying), and its debug records are
    /// [closed](Self::close_debug_records).
    pub fn insert_iteration(
        &mut self,
        symbols: &Symbols,
        shape: &LoopShape,
        edge: Edge,
    ) -> LoopCopy {
        let mut copy = LoopCopy::default();
        let passed = std::iter::zip(self.body.block_args(shape.header), self.body.edge_args(edge));
        copy.values.extend(passed.map(|(&arg, &value)| (arg, value)));
        self.copy_blocks(symbols, shape, &mut copy);
        self.body.redirect_edge(edge, copy.block(shape.header), &[]);
        if let Some(back) = copy.back {
            self.set_hints(self.body.edge_op(back), LoopHints(None));
        }
        copy
    }

    /// Ends the preheader with a branch on `condition`, to two new blocks that jump to `yes` and to
    /// `no` with what the loop was entered with, and returns the edges of those jumps. The shape is
    /// outdated afterwards.
    pub fn branch_before(
        &mut self,
        shape: &LoopShape,
        condition: Value,
        yes: Block,
        no: Block,
    ) -> [Edge; 2] {
        let body = &mut self.body;
        let (jump, args) = (shape.entry_jump(body), Args::from(body.edge_args(shape.entry)));
        let operands = [condition];
        let new = NewOp::new(Opcode::BR, Type::VOID, &operands).located_like(body, jump);
        let branch = body.insert(Point::Before(jump), new);
        body.erase(jump);
        [yes, no].map(|target| {
            let way = body.insert_block_after(shape.preheader);
            body.add_edge(branch, way, &[]);
            let jump = append_jump(body, way, branch, target, &args);
            body.edges(jump)[0]
        })
    }
}
