//! Orders ops for a stack machine: what an op uses is computed just before it, its first operand
//! last, so that this one is on top of the stack.
//!
//! ```text
//! %a = mul %x, %x            call @f()
//! %b = xor %y, 1       =>    %b = xor %y, 1
//! call @f()                  %a = mul %x, %x
//! %c = sub %a, %b            %c = sub %a, %b
//! ```
//!
//! A definition without effects moves if it has one user, and is copied for each if it is cheap.
//! Only constants enter loops. Run this late, since `cse` merges the copies again.

use lapidary_ir::{Body, NewOp, OP_COST, Op, Opcode, Point, Traits, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::limits::Limits;
use crate::edit::place::copy_of;

pass! {
    /// Moves or copies definitions to just before their users, in the order that a stack machine needs.
    pub struct SinkOperandDefs("sink-operand-defs") {
        /// The most that a shared op on one variable may cost and be copied, where an ordinary op costs 5.
        max_copy_cost: u32 = 0,
    }
    const MOVED = "Definitions moved";
    const COPIED = "Definitions copied";
    const ERASED = "Unused ops erased";
}

impl Pass for SinkOperandDefs {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let limits = Limits::new(body, cx);
        let blocks = limits.dominators.preorder().iter().rev().copied();
        let blocks: Vec<_> =
            blocks.filter(|&it| !body.is_graph_region(body.region_of(it))).collect();
        // First, since an unused op would make what it uses seem shared.
        for &block in &blocks {
            let mut next = body.last_op(block);
            while let Some(op) = next {
                next = body.prev_op(op);
                if body.regions(op).is_empty() && body.is_dead(cx.symbols(), op) {
                    body.erase_unused(op);
                    cx.count(ERASED);
                }
            }
        }
        let mut stacker =
            Stacker { options: self, limits: &limits, cx, placed: FxHashMap::default() };
        for block in blocks {
            let mut next = body.last_op(block);
            while let Some(user) = next {
                let top = stacker.stack_operands(body, user);
                next = body.prev_op(top);
            }
        }
        Ok(())
    }
}

struct Stacker<'a, 'b> {
    options: &'a SinkOperandDefs,
    limits: &'a Limits<'b>,
    cx: &'a mut PassContext<'b>,
    /// What stands for each input of the op in hand.
    placed: FxHashMap<Value, Value>,
}

impl Stacker<'_, '_> {
    /// Lays out the tree of definitions under `root`, upward, and returns the topmost op.
    ///
    /// An op that stands right is not touched, so a second run records no edit.
    fn stack_operands(&mut self, body: &mut Body, root: Op) -> Op {
        let (mut top, mut pending) = (root, self.claim_operands(body, root));
        while let Some(op) = pending.pop() {
            if body.next_op(op) != Some(top) {
                body.move_op(op, Point::Before(top));
                self.cx.count(MOVED);
            }
            top = op;
            pending.extend(self.claim_operands(body, op));
        }
        top
    }

    /// The definitions that belong to `user` alone, copies included, that of its last input first.
    fn claim_operands(&mut self, body: &mut Body, user: Op) -> SmallVec<[Op; 8]> {
        let mut claimed = SmallVec::new();
        if body.has_traits(user, Traits::EXCEPTION_PAD) || body.opcode(user) == Opcode::CONSTANT {
            return claimed;
        }
        self.placed.clear();
        let slots: SmallVec<[_; 8]> = body.input_slots(user).collect();
        for slot in slots {
            let is_case = body.opcode(user) == Opcode::SWITCH
                && body.use_edge(slot).is_none()
                && body.use_index(slot) > 0;
            let input = body.used_value(slot);
            if !is_case && !self.placed.contains_key(&input) {
                let own = self.claim(body, user, input);
                self.placed.insert(input, own.map_or(input, |op| body.result(op)));
                claimed.extend(own);
            }
            if !is_case {
                body.set_use(slot, self.placed[&input]);
            }
        }
        claimed.reverse();
        claimed
    }

    fn claim(&mut self, body: &mut Body, user: Op, input: Value) -> Option<Op> {
        if input.is_const() {
            let is_an_op = body.spelling() == lapidary_ir::Spelling::Mlir
                && body.cx().as_symbol(input).is_none();
            let operands = [input];
            let constant =
                NewOp::new(Opcode::CONSTANT, body.ty(input), &operands).located_like(body, user);
            return is_an_op.then(|| body.insert(Point::Before(user), constant));
        }
        let (def, block) = (body.defining_op(input)?, body.block_of(user));
        if !body.further_results(def).is_empty() || !self.limits.is_movable(body, def) {
            return None;
        }
        let is_shared = body.users(input).any(|other| other != user);
        let may_arrive = || {
            body.block_of(def) == block
                || body.opcode(def) == Opcode::CONSTANT
                || self.limits.nearest(body, def, block) == block
        };
        if is_shared && !self.is_cheap(body, def) || !may_arrive() {
            return None;
        }
        if !is_shared {
            return Some(def);
        }
        // Users are met last first, and the last one keeps the name.
        let copy = copy_of(body, def, Point::Before(user));
        body.set_value_name(body.result(copy), body.value_name(input));
        body.set_value_name(input, None);
        self.cx.count(COPIED);
        Some(copy)
    }

    /// Whether an op is worth computing again. A chain of such ops is not, or copies would multiply.
    fn is_cheap(&self, body: &Body, op: Op) -> bool {
        let is_link = |op| {
            self.limits.is_movable(body, op)
                && self.cheap_source(body, op).is_some_and(|it| it.is_some())
        };
        self.cheap_source(body, op).is_some_and(|source| {
            source.and_then(|source| body.defining_op(source)).is_none_or(|def| !is_link(def))
        })
    }

    /// If an op costs little enough, the one variable that it depends on, if any.
    fn cheap_source(&self, body: &Body, op: Op) -> Option<Option<Value>> {
        let mut variables =
            body.operands(op).iter().filter(|&&it| !body.see_constant(it).is_const());
        let source = variables.next().copied();
        let limit = self.options.max_copy_cost.max(if source.is_none() { OP_COST } else { 0 });
        let cost = self.cx.target().cost(body, self.cx.symbols(), op);
        // The users of a `freeze` must all see the same choice.
        let may_repeat = body.opcode(op) != Opcode::FREEZE;
        (may_repeat && variables.next().is_none() && cost <= limit).then_some(source)
    }
}
