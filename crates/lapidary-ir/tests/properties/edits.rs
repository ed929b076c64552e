//! Random edits, made both to a body and to plain vectors that say what it should then hold.

use fastrand::Rng;
use lapidary_ir::{Block, Body, Def, Edge, NewOp, Op, Opcode, Point, Type, Value};

struct ModelOp {
    op: Op,
    operands: Vec<Value>,
    edges: Vec<(Edge, Block, Vec<Value>)>,
}

struct ModelBlock {
    block: Block,
    args: Vec<Value>,
    ops: Vec<ModelOp>,
}

/// The IR need not be valid between edits, so any op may have edges and use any value.
struct Editor {
    body: Body,
    blocks: Vec<ModelBlock>,
    random: Rng,
}

const EDITS: [fn(&mut Editor) -> Option<()>; 14] = [
    Editor::add_block,
    Editor::insert,
    Editor::insert,
    Editor::insert,
    Editor::erase,
    Editor::move_op,
    Editor::move_tail,
    Editor::set_operands,
    Editor::replace_all_uses,
    Editor::add_edge,
    Editor::redirect_edge,
    Editor::remove_edge,
    Editor::add_block_arg,
    Editor::remove_block_arg,
];

impl Editor {
    fn all_ops(&mut self) -> impl Iterator<Item = &mut ModelOp> {
        self.blocks.iter_mut().flat_map(|block| &mut block.ops)
    }

    fn locals(&self) -> Vec<Value> {
        let results =
            self.blocks.iter().flat_map(|block| &block.ops).map(|it| self.body.result(it.op));
        self.blocks.iter().flat_map(|block| block.args.iter().copied()).chain(results).collect()
    }

    fn values(&mut self, count: usize) -> Vec<Value> {
        let mut choices = self.locals();
        choices.push(self.body.cx().uint(Type::I32, 7));
        (0..count).map(|_| choices[self.random.usize(..choices.len())]).collect()
    }

    fn pick_block(&mut self) -> Option<usize> {
        self.random.choice(0..self.blocks.len())
    }

    fn pick_op(&mut self) -> Option<(usize, usize)> {
        let block = self.pick_block()?;
        Some((block, self.random.choice(0..self.blocks[block].ops.len())?))
    }

    /// A place in a block, with the position that an op put there gets.
    fn pick_point(&mut self, block: usize) -> (Point, usize) {
        let ModelBlock { block, ref ops, .. } = self.blocks[block];
        match (self.random.choice(0..ops.len()), self.random.u8(..4)) {
            (Some(index), 0) => (Point::Before(ops[index].op), index),
            (Some(index), 1) => (Point::After(ops[index].op), index + 1),
            (_, 2) => (Point::Start(block), 0),
            _ => (Point::End(block), ops.len()),
        }
    }

    fn substitute(&mut self, old: Value, new: Value) {
        for op in self.all_ops() {
            let passed = op.edges.iter_mut().flat_map(|edge| &mut edge.2);
            op.operands
                .iter_mut()
                .chain(passed)
                .filter(|used| **used == old)
                .for_each(|used| *used = new);
        }
    }

    fn edges_to(&mut self, block: Block) -> impl Iterator<Item = &mut (Edge, Block, Vec<Value>)> {
        self.all_ops().flat_map(|op| &mut op.edges).filter(move |edge| edge.1 == block)
    }

    fn add_block(&mut self) -> Option<()> {
        let position = self.random.usize(..=self.blocks.len());
        (self.blocks.len() < 6).then(|| {
            let block = self.body.new_block();
            self.body.place_block(
                block,
                Body::ROOT,
                self.blocks.get(position).map(|next| next.block),
            );
            self.blocks.insert(position, ModelBlock { block, args: Vec::new(), ops: Vec::new() });
        })
    }

    fn insert(&mut self) -> Option<()> {
        let (block, count) = (self.pick_block()?, self.random.usize(..5));
        let ((at, position), operands) = (self.pick_point(block), self.values(count));
        let op = self.body.insert(at, NewOp::new(Opcode::UNKNOWN, Type::I32, &operands));
        self.blocks[block].ops.insert(position, ModelOp { op, operands, edges: Vec::new() });
        Some(())
    }

    fn erase(&mut self) -> Option<()> {
        let (block, index) = self.pick_op()?;
        let op = self.blocks[block].ops.remove(index).op;
        self.substitute(self.body.result(op), self.body.cx().poison(Type::I32));
        self.body.erase(op);
        assert!(!self.body.is_live(op));
        Some(())
    }

    fn move_op(&mut self) -> Option<()> {
        let ((from, index), to) = (self.pick_op()?, self.pick_block()?);
        let moved = self.blocks[from].ops.remove(index);
        let (at, position) = self.pick_point(to);
        self.body.move_op(moved.op, at);
        self.blocks[to].ops.insert(position, moved);
        Some(())
    }

    fn move_tail(&mut self) -> Option<()> {
        let (from, index) = self.pick_op()?;
        let to = self.pick_block().filter(|&to| to != from)?;
        let tail = self.blocks[from].ops.split_off(index);
        self.body.move_tail(tail[0].op, self.blocks[to].block);
        self.blocks[to].ops.extend(tail);
        Some(())
    }

    fn set_operands(&mut self) -> Option<()> {
        let ((block, index), count) = (self.pick_op()?, self.random.usize(..7));
        let (operands, last) = (self.values(count), self.values(1)[0]);
        let op = &mut self.blocks[block].ops[index];
        self.body.set_operands(op.op, &operands);
        op.operands = operands;
        *op.operands.last_mut()? = last;
        self.body.set_operand(op.op, count - 1, last);
        Some(())
    }

    fn replace_all_uses(&mut self) -> Option<()> {
        let locals = self.locals();
        let old = self.random.choice(locals)?;
        let new = self.values(1)[0];
        self.body.replace_all_uses(old, new);
        self.substitute(old, new);
        Some(())
    }

    fn pick_target(&mut self) -> Option<(Block, Vec<Value>)> {
        let target = self.pick_block()?;
        Some((self.blocks[target].block, self.values(self.blocks[target].args.len())))
    }

    fn add_edge(&mut self) -> Option<()> {
        let ((block, index), (target, args)) = (self.pick_op()?, self.pick_target()?);
        let op = &mut self.blocks[block].ops[index];
        op.edges.push((self.body.add_edge(op.op, target, &args), target, args));
        Some(())
    }

    fn redirect_edge(&mut self) -> Option<()> {
        let ((block, index), (target, args)) = (self.pick_op()?, self.pick_target()?);
        let edge = self.blocks[block].ops[index].edges.last_mut()?;
        self.body.redirect_edge(edge.0, target, &args);
        (edge.1, edge.2) = (target, args);
        Some(())
    }

    fn remove_edge(&mut self) -> Option<()> {
        let (block, index) = self.pick_op()?;
        let op = &mut self.blocks[block].ops[index];
        let position = self.random.choice(0..op.edges.len())?;
        op.edges.remove(position);
        self.body.remove_edge(op.op, position);
        Some(())
    }

    fn add_block_arg(&mut self) -> Option<()> {
        let (index, passed) = (self.pick_block()?, self.values(1)[0]);
        let block = self.blocks[index].block;
        self.blocks[index].args.push(self.body.add_block_arg(block, Type::I32));
        self.edges_to(block).for_each(|edge| edge.2.push(passed));
        for edge in self.body.edges_in(block).to_vec() {
            self.body.push_edge_arg(edge, passed);
        }
        Some(())
    }

    fn remove_block_arg(&mut self) -> Option<()> {
        let index = self.pick_block()?;
        let position = self.random.choice(0..self.blocks[index].args.len())?;
        let (block, doomed) = (self.blocks[index].block, self.blocks[index].args.remove(position));
        self.body.remove_block_args(block, |arg| arg == doomed);
        self.edges_to(block).for_each(|edge| _ = edge.2.remove(position));
        self.substitute(doomed, self.body.cx().poison(Type::I32));
        Some(())
    }

    fn check_layout(&self) {
        let body = &self.body;
        assert!(body.blocks(Body::ROOT).eq(self.blocks.iter().map(|model| model.block)));
        assert_eq!(body.op_count(), self.blocks.iter().map(|model| model.ops.len()).sum());
        for ModelBlock { block, args, ops } in &self.blocks {
            let expected = || ops.iter().map(|model| model.op);
            let backwards = std::iter::successors(body.last_op(*block), |&op| body.prev_op(op));
            assert!(body.ops(*block).eq(expected()) && backwards.eq(expected().rev()));
            assert!(expected().all(|op| body.block_of(op) == *block));
            assert!(ops.windows(2).all(|pair| body.precedes(pair[0].op, pair[1].op)));
            assert_eq!(body.block_args(*block), args);
            assert!((0..).zip(args).all(|(index, &arg)| body.def(arg) == Def::Arg(*block, index)));
        }
    }

    fn check_uses_and_edges(&self) {
        let body = &self.body;
        let (mut uses, mut entering) = (Vec::new(), Vec::new());
        for ModelOp { op, operands, edges } in self.blocks.iter().flat_map(|block| &block.ops) {
            assert_eq!(body.operands(*op), operands);
            assert!(body.edges(*op).iter().eq(edges.iter().map(|edge| &edge.0)));
            uses.extend(operands.iter().enumerate().map(|(index, &used)| (used, *op, None, index)));
            for &(edge, target, ref args) in edges {
                assert_eq!((body.edge_op(edge), body.target(edge)), (*op, target));
                assert_eq!(body.edge_args(edge), args);
                uses.extend(
                    args.iter().enumerate().map(|(index, &used)| (used, *op, Some(edge), index)),
                );
                entering.push((target, edge));
            }
        }
        uses.retain(|(used, ..)| !used.is_const());
        let listed = self.locals().into_iter().flat_map(|value| {
            let describe =
                move |slot| (value, body.user(slot), body.use_edge(slot), body.use_index(slot));
            body.uses(value).map(describe)
        });
        assert_same_members(listed, uses);
        let listed = body
            .blocks(Body::ROOT)
            .flat_map(|block| body.edges_in(block).iter().map(move |&edge| (block, edge)));
        assert_same_members(listed, entering);
    }
}

#[track_caller]
fn assert_same_members<T: PartialEq>(found: impl Iterator<Item = T>, mut expected: Vec<T>) {
    for member in found {
        expected
            .swap_remove(expected.iter().position(|other| *other == member).expect("it belongs"));
    }
    assert!(expected.is_empty(), "{} are missing", expected.len());
}

#[test]
fn edits_keep_uses_edges_and_layout_consistent() {
    for seed in 0..100 {
        println!("seed {seed}");
        let random = Rng::with_seed(seed);
        let mut editor = Editor { body: crate::empty_body(), blocks: Vec::new(), random };
        for _ in 0..250 {
            if EDITS[editor.random.usize(..EDITS.len())](&mut editor).is_some() {
                editor.check_layout();
                editor.check_uses_and_edges();
            }
        }
    }
}

#[test]
fn order_numbers_survive_crowding_at_one_place() {
    let places: [fn(Op, Op) -> Point; 3] = [
        |first, _| Point::After(first),
        |first, _| Point::Before(first),
        |_, latest| Point::Before(latest),
    ];
    for place in places {
        let mut body = crate::empty_body();
        let block = body.append_block(Body::ROOT);
        let new = || NewOp::new(Opcode::UNKNOWN, Type::VOID, &[]);
        let first = body.insert(Point::End(block), new());
        body.insert(Point::End(block), new());
        (0..20_000).fold(first, |latest, _| body.insert(place(first, latest), new()));
        assert!(
            body.ops(block).zip(body.ops(block).skip(1)).all(|(op, next)| body.precedes(op, next))
        );
    }
}
