//! Writes new loops as MLIR's `scf`, inside an `scf.if` whose other arm holds the old ones.
//!
//! There are no vectors here. Where iterations may run side by side, their loop is cut into strips,
//! and the loop over one strip goes innermost.

use lapidary_ir::dialects::{ShapeKind, ShapedType};
use lapidary_ir::{Attr, Body, Name, NamedAttr, NewOp, Op, Opcode, Point, Type, Value};
use lapidary_isl::{Binary, Expr};
use rustc_hash::FxHashMap;

use super::code::Code;
use crate::detect::{is_loop, used_after};
use crate::guard::{FALLBACK_HINT, Last, write_test};
use crate::model::{ArrayId, Node, NodeId, Storage};
use crate::program::{Leaf, Loop, Operations, Program, Reference, Run, Step, all_loops, all_steps};
use crate::{ScopContext, ScopUnit};

/// How many iterations a strip has where they could be vectors.
const LONG_STRIP: i128 = 256;

struct Writer<'a> {
    code: Code<'a>,
    operations: &'a Operations<'a>,
    invariants: Vec<Value>,
    /// The slot of each scalar, and of each element that needs no memory.
    slots: FxHashMap<Reference, Value>,
    /// The iterator and the bounds of each strip that is open.
    strips: Vec<(String, [Value; 2])>,
}

pub(super) fn generate(
    unit: &mut ScopUnit,
    cx: &ScopContext,
    operations: &Operations,
    program: &Program,
    ops: &[Op],
) {
    let escaping = used_after(&unit.body, ops);
    let mut code = Code::before(unit.body.take(), cx.symbols(), ops[0]);
    let (passes, invariants) = write_test(&mut code, &unit.entry, program.pays_if.as_ref(), None);
    code.int = Type::INDEX;
    for parameter in &operations.scop.parameters {
        let number = code.op(Opcode::INDEX_CAST, Type::INDEX, &[invariants[parameter.value.0]]);
        code.names.insert(parameter.name.clone(), number);
    }
    let mut writer =
        Writer { code, operations, invariants, slots: FxHashMap::default(), strips: Vec::new() };
    let types: Vec<Type> = escaping.iter().map(|&it| writer.code.body.ty(it)).collect();
    let choice = writer.add(Opcode::SCF_IF, &[passes], &types);
    let results: Vec<Value> = writer.code.body.results(choice).collect();
    std::iter::zip(&escaping, results).for_each(|(&old, new)| {
        let body = &mut writer.code.body;
        let is_old = |user| {
            std::iter::successors(Some(user), |&it| body.parent_op(it)).any(|it| ops.contains(&it))
        };
        let uses: Vec<_> = body.uses(old).filter(|&it| !is_old(body.user(it))).collect();
        uses.into_iter().for_each(|it| body.set_use(it, new));
    });
    writer.region(choice, &[], |it, _| {
        it.steps(&program.for_all_sizes());
        let last = |last: &Last| match *last {
            Last::Scalar(array) => it.read(&Reference::scalar(array)),
            Last::Invariant(id) => it.invariants[id.0],
        };
        unit.entry.escaping.iter().map(last).collect()
    });
    writer.region(choice, &[], |it, _| {
        let (body, cx) = (&mut it.code.body, it.code.cx);
        for &op in ops {
            body.move_op(op, Point::Before(it.code.end));
            if is_loop(body, op) || !body.regions(op).is_empty() {
                let key: Name = cx.name(FALLBACK_HINT);
                body.set_notes(op, cx.with_entry(body.notes(op), NamedAttr::new(key, Attr::Unit)));
            }
        }
        escaping
    });
    unit.body = writer.code.body;
}

impl Writer<'_> {
    fn add(&mut self, opcode: Opcode, operands: &[Value], results: &[Type]) -> Op {
        let (body, end) = (&mut self.code.body, self.code.end);
        let new = NewOp::new(opcode, results.first().copied().unwrap_or(Type::VOID), operands);
        let op = body.insert(Point::Before(end), new.located_like(body, end));
        results.iter().skip(1).for_each(|&ty| _ = body.add_result(op, ty));
        op
    }

    /// Gives an op another region. `fill` gets its arguments, and returns what it yields.
    fn region(
        &mut self,
        op: Op,
        args: &[Type],
        fill: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) {
        let (body, outside) = (&mut self.code.body, self.code.end);
        let region = body.add_region(op);
        let block = body.append_block(region);
        let args: Vec<Value> = args.iter().map(|&ty| body.add_block_arg(block, ty)).collect();
        let end = body.insert(
            Point::End(block),
            NewOp::new(Opcode::SCF_YIELD, Type::VOID, &[]).located_like(body, op),
        );
        self.code.go_before(end);
        let yielded = fill(self, &args);
        self.code.body.set_operands(end, &yielded);
        self.code.go_before(outside);
    }

    /// A loop from the first bound to below the second.
    fn count(&mut self, [first, end]: [Value; 2], step: i128, fill: impl FnOnce(&mut Self, Value)) {
        let op = self.add(Opcode::SCF_FOR, &[first, end, self.code.number(step)], &[]);
        self.region(op, &[Type::INDEX], |it, args| {
            fill(it, args[0]);
            Vec::new()
        });
    }

    fn when(&mut self, condition: Value, mut arm: impl FnMut(&mut Self, bool)) {
        let op = self.add(Opcode::SCF_IF, &[condition], &[]);
        for holds in [true, false] {
            self.region(op, &[], |it, _| {
                arm(it, holds);
                Vec::new()
            });
        }
    }

    fn steps(&mut self, steps: &[Step]) {
        for stretch in
            steps.chunk_by(|first, second| matches!((first, second), (Step::Run(_), Step::Run(_))))
        {
            match &stretch[0] {
                Step::Run(_) => self.runs(stretch, 0),
                Step::If(condition, then, otherwise) => {
                    let condition = self.code.condition(condition);
                    self.when(condition, |it, holds| {
                        it.steps(if holds { then } else { otherwise })
                    });
                }
                Step::Loop(inner) => self.repeat(inner),
            }
        }
    }

    fn repeat(&mut self, it: &Loop) {
        let end: Expr = it.last.clone().plus(1);
        let bounds = [&it.first, &end].map(|bound| self.code.expr(bound));
        // Copies side by side would share the slots, and could not differ in their bounds.
        let can_sink = it.step == 1
            && it.private.is_empty()
            && all_loops(&it.body).all(|inner| inner.private.is_empty())
            && all_loops(&it.body).next().is_some()
            && !all_steps(&it.body).any(|step| step.is_steered_by(&it.iterator));
        let Some(jam) = it.jam.filter(|_| can_sink) else {
            let outer = self.slots.clone();
            it.private.iter().for_each(|element| _ = self.add_slot(element));
            self.count(bounds, it.step, |this, counter| {
                this.code.names.insert(it.iterator.clone(), counter);
                this.steps(&it.body);
            });
            self.slots
                .retain(|element, _| outer.contains_key(element) || element.subscripts.is_empty());
            return;
        };
        let length = if jam.in_vectors { LONG_STRIP } else { jam.copies.into() };
        self.count(bounds, length, |this, start| {
            this.code.names.insert(it.iterator.clone(), start);
            let end = this
                .code
                .expr(&Expr::Name(it.iterator.clone()).plus(length).with(Binary::Min, end));
            this.strips.push((it.iterator.clone(), [start, end]));
            this.steps(&it.body);
            this.strips.pop();
        });
    }

    /// Writes statements inside the loops over the strips from a position on.
    fn runs(&mut self, runs: &[Step], strip: usize) {
        let Some((iterator, bounds)) = self.strips.get(strip).cloned() else {
            return crate::program::all_runs(runs).for_each(|run| self.run(run));
        };
        self.count(bounds, 1, |this, counter| {
            this.code.names.insert(iterator, counter);
            this.runs(runs, strip + 1);
        });
    }

    fn run(&mut self, run: &Run) {
        let (harmless, mut values) =
            (self.operations.harmless_nodes(run), vec![None; run.leaves.len()]);
        let guard = run.guard.map(|guard| self.evaluate(run, &harmless, &mut values, guard));
        let mut write = |this: &mut Self| {
            let value = this.evaluate(run, &harmless, &mut values, run.value);
            let place = this.place(&run.write);
            this.add(Opcode::MEMREF_STORE, &[&[value], &place[..]].concat(), &[]);
        };
        match guard {
            Some(guard) => self.when(guard, |this, holds| {
                if holds {
                    write(this);
                }
            }),
            None => write(self),
        }
    }

    fn evaluate(
        &mut self,
        run: &Run,
        harmless: &[bool],
        values: &mut [Option<Value>],
        root: NodeId,
    ) -> Value {
        let operations = self.operations;
        for (node, is_sure) in operations.needs(run, &[root]) {
            let is_ready = operations.operands(run, node).iter().all(|&it| values[it].is_some());
            if values[node].is_some() || !(is_sure || harmless[node] && is_ready) {
                continue;
            }
            let (ty, given) =
                (operations.ty(run, node), |it: &NodeId| values[*it].expect("operands come first"));
            values[node] = Some(
                match (
                    &run.leaves[node],
                    operations.node(run, node),
                    operations.operation(run, node),
                ) {
                    (Leaf::Read(element), ..) => self.read(element),
                    (Leaf::Index(index), ..) => {
                        let index = self.code.sum(index);
                        if ty == Type::INDEX {
                            index
                        } else {
                            self.code.op(Opcode::INDEX_CAST, ty, &[index])
                        }
                    }
                    (Leaf::None, Node::Invariant(id), _) => self.invariants[id.0],
                    (Leaf::None, Node::Choose(parts), _) if is_ready => {
                        let [condition, then, otherwise] = parts.each_ref().map(given);
                        self.code.select(condition, then, otherwise)
                    }
                    (Leaf::None, Node::Choose(parts), _) => {
                        let op = self.add(Opcode::SCF_IF, &[given(&parts[0])], &[ty]);
                        for &arm in &parts[1..] {
                            self.region(op, &[], |it, _| {
                                vec![it.evaluate(run, harmless, &mut values.to_vec(), arm)]
                            });
                        }
                        self.code.body.result(op)
                    }
                    (_, Node::Compute { operands, .. }, Some(operation)) => {
                        let operands: Vec<Value> = operands.iter().map(given).collect();
                        self.code.imitate(NewOp { operands: &operands, ..operation.like })
                    }
                    _ => self.code.cx.zero(ty),
                },
            );
        }
        values[root].expect("a root is sure to be needed")
    }

    fn read(&mut self, element: &Reference) -> Value {
        let place = self.place(element);
        let load = self.add(Opcode::MEMREF_LOAD, &place, &[self.element_type(element.array)]);
        self.code.body.result(load)
    }

    fn element_type(&self, array: ArrayId) -> Type {
        self.operations.scop[array].element
    }

    /// A `memref`, and the subscripts of an element in it.
    fn place(&mut self, element: &Reference) -> Vec<Value> {
        match (self.slots.get(element), &self.operations.scop[element.array].storage) {
            (Some(&slot), _) => vec![slot],
            (_, Storage::Memref(id)) => {
                let memref = self.invariants[id.0];
                [memref]
                    .into_iter()
                    .chain(element.subscripts.iter().map(|it| self.code.sum(it)))
                    .collect()
            }
            _ => vec![self.add_slot(element)],
        }
    }

    fn add_slot(&mut self, element: &Reference) -> Value {
        let ty = self.code.cx.shaped_type(ShapedType::new(
            ShapeKind::MemRef,
            &[],
            self.element_type(element.array),
        ));
        let (body, new) = (&mut self.code.body, NewOp::new(Opcode::MEMREF_ALLOCA, ty, &[]));
        let slot = body.insert_value(
            Point::Start(body.entry_of(Body::ROOT).expect("the body has blocks")),
            new,
        );
        self.slots.insert(element.clone(), slot);
        slot
    }
}
