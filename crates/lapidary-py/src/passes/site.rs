//! Puts fast paths before an op, which stays as the slow path.
//!
//! ```text
//!                                  if guards: goto done(fast)
//! r = op                     =>    r = op
//! if r == null: goto handler       if r == null: goto handler; else goto done(r)
//! use(r)                           done(r): use(r)
//! ```

use lapidary_ir::{Block, Body, DomTree, Edge, Op, Opcode, Symbols, Type, Use, Value};

use super::propagate::identity_test;
use crate::dialect::Kind;
use crate::emit::{Builder, Cursor, Emit};
use crate::objects::Objects;

/// The edges that are taken once an op's result has been tested, which a fast path need not do.
#[derive(Clone, Default)]
pub(super) struct Exits {
    /// The ops that the fast paths pass over.
    passed: Vec<Op>,
    /// Where the result is used.
    plain: Option<Edge>,
    /// Where it has been found to be a constant: that, and the edge.
    special: Option<(Value, Edge)>,
}

/// If `test` compares a result with a constant and ends its block: it, and the edges for the constant
/// and for anything else.
pub(super) fn test_after(
    body: &Body,
    result: Value,
    constant: Value,
    test: Option<Op>,
) -> Option<(Op, Edge, Edge)> {
    let (test, (operands, asks_same)) = (test?, identity_test(body, test?)?);
    let branch = body.next_op(test).filter(|&it| body.opcode(it) == Opcode::BR)?;
    let is_it = operands == [result, constant] && body.operand(branch, 0) == body.result(test);
    let edge = |is_same: bool| body.edges(branch)[usize::from(is_same != asks_same)];
    (is_it && body.has_one_use(body.result(test))).then(|| (test, edge(true), edge(false)))
}

impl Exits {
    /// The edge that follows some ops in a row, which covers all other uses of their results.
    pub(super) fn across(passed: Vec<Op>, plain: Edge) -> Self {
        Self { passed, plain: Some(plain), special: None }
    }

    /// Whether the fast paths come to a use.
    pub(super) fn is_after(&self, body: &Body, slot: Use) -> bool {
        !self.passed.contains(&body.user(slot))
            || self.plain.is_some() && body.use_edge(slot) == self.plain
    }

    /// Follows the test for an exception, and then one for `special`.
    pub(super) fn find(
        body: &Body,
        symbols: &Symbols,
        dominators: &DomTree,
        op: Op,
        special: Option<Value>,
    ) -> Self {
        let (result, mut exits) = (body.result(op), Self::default());
        let test_for = |constant, test| test_after(body, result, constant, test);
        let covers = |edge: Edge, tests: &[Op]| {
            body.uses(result).all(|slot| {
                let user = body.user(slot);
                tests.contains(&user)
                    || body.use_edge(slot) == Some(edge)
                    || dominators.edge_dominates(body, edge, body.block_of(user))
            })
        };
        let Some((first, _, returned)) = test_for(symbols.null(), body.next_op(op)) else {
            return exits;
        };
        if covers(returned, &[first]) {
            exits = Self::across(vec![first], returned);
        }
        let next = body.target(returned);
        if let Some(special) =
            special.filter(|_| body.edges_in(next).len() == 1 && body.block_args(next).is_empty())
            && let Some((second, found, plain)) = test_for(special, body.first_op(next))
            && covers(plain, &[first, second])
        {
            exits = Self {
                passed: vec![first, second],
                plain: Some(plain),
                special: Some((special, found)),
            };
        }
        exits
    }
}

/// The blocks around an op, which exist once it has a fast path.
#[derive(Clone, Copy)]
struct Frame {
    slow: Block,
    /// Where the next case starts.
    next: Block,
    done: Block,
    special: Option<(Value, Block)>,
}

pub(super) struct Site<'a> {
    builder: Builder<'a>,
    op: Op,
    /// What the fast paths give.
    results: Vec<Value>,
    exits: Exits,
    frame: Option<Frame>,
}

impl Objects for Site<'_> {
    fn table(&self) -> &Symbols {
        self.builder.symbols
    }
}

impl Emit for Site<'_> {
    fn parts(&mut self) -> (&mut Body, &Symbols, &mut Cursor) {
        self.builder.parts()
    }
}

impl<'a> Site<'a> {
    pub(super) fn new(body: &'a mut Body, symbols: &'a Symbols, op: Op, exits: Exits) -> Self {
        let results = vec![body.result(op)];
        Self { builder: Builder::before(body, symbols, op), op, results, exits, frame: None }
    }

    /// For several ops, of which its own is the first.
    pub(super) fn giving(self, results: Vec<Value>) -> Self {
        Self { results, ..self }
    }

    pub(super) fn results(&self) -> &[Value] {
        &self.results
    }

    /// A block on an edge, which the edge enters with `args`.
    fn block_on(&mut self, edge: Edge, args: &[Value]) -> Block {
        let (to, passed) = (self.body().target(edge), self.body().edge_args(edge).to_vec());
        let block = self.new_block(&vec![Type::PTR; args.len()]);
        self.enter(block);
        self.jump(to, &passed);
        self.body().redirect_edge(edge, block, args);
        block
    }

    fn open(&mut self) -> Frame {
        let (op, results) = (self.op, self.results.clone());
        let (slow, head) = (self.split_before(op), self.block());
        let arrival = self.exits.plain.unwrap_or_else(|| {
            let after = self.body().next_op(op).expect("the op is no terminator");
            let rest = self.split_before(after);
            let jump = self.end(Opcode::JUMP, &[], &[(rest, &[])]);
            self.body().edges(jump)[0]
        });
        let done = self.block_on(arrival, &results);
        let special =
            self.exits.special.map(|(constant, edge)| (constant, self.block_on(edge, &[])));
        let body = &mut *self.builder.body;
        for (index, result) in results.into_iter().enumerate() {
            let is_later =
                |&slot: &_| body.use_edge(slot) != Some(arrival) && self.exits.is_after(body, slot);
            for slot in Vec::from_iter(body.uses(result).filter(is_later)) {
                body.set_use(slot, body.block_args(done)[index]);
            }
        }
        Frame { slow, next: head, done, special }
    }

    fn frame(&self) -> Frame {
        self.frame.expect("a case is being emitted")
    }

    /// Adds a fast path, which must end by giving a result.
    pub(super) fn case(&mut self, emit: impl FnOnce(&mut Self)) {
        let frame = self.frame.unwrap_or_else(|| self.open());
        self.enter(frame.next);
        self.frame = Some(Frame { next: self.new_block(&[]), ..frame });
        emit(self);
    }

    /// Goes on only if a condition holds, and otherwise tries the next case.
    pub(super) fn only_if(&mut self, condition: Value) {
        self.leave_if(condition, false, self.frame().next, &[]);
    }

    /// Goes on only if a condition holds, and otherwise takes the slow path.
    pub(super) fn require(&mut self, condition: Value) {
        self.guard(condition, self.frame().slow);
    }

    /// Ends a case by going on to the next.
    pub(super) fn try_next(&mut self) {
        self.jump(self.frame().next, &[]);
    }

    /// Ends a case by taking the slow path.
    pub(super) fn give_up(&mut self) {
        self.jump(self.frame().slow, &[]);
    }

    /// Ends a case. The value may say that an exception is pending only if the site has no exits.
    pub(super) fn give(&mut self, value: Value) {
        match self.frame().special {
            Some((constant, block)) if constant == value => self.jump(block, &[]),
            _ => self.give_all(&[value]),
        }
    }

    /// Ends a case, with a value for each of the results.
    pub(super) fn give_all(&mut self, values: &[Value]) {
        self.jump(self.frame().done, values);
    }

    /// Gives a value if a condition holds, and otherwise goes on.
    pub(super) fn give_if(&mut self, condition: Value, value: Value) {
        let [yes, no] = [(); 2].map(|()| self.new_block(&[]));
        self.branch(condition, yes, no);
        self.enter(yes);
        self.give(value);
        self.enter(no);
    }

    pub(super) fn give_truth(&mut self, condition: Value) {
        if self.frame().special.is_some() {
            self.give_if(condition, self.boolean(true));
            return self.give(self.boolean(false));
        }
        self.give_boxed(Kind::BoxBool, condition);
    }

    pub(super) fn give_boxed(&mut self, kind: Kind, content: Value) {
        let boxed = self.op(kind, &[content]);
        self.give(boxed);
    }

    /// Returns whether the op has a fast path.
    pub(super) fn finish(mut self) -> bool {
        let Some(Frame { slow, next, .. }) = self.frame else { return false };
        for edge in self.body().edges_in(next).to_vec() {
            self.body().redirect_edge(edge, slow, &[]);
            self.mark_unlikely(edge);
        }
        self.body().erase_block(next);
        true
    }
}
