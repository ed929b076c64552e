//! Passes that run a pipeline on each of the smaller units inside theirs.

use lapidary_ir::{Attr, Body, Diagnostic, Module, Name, Op, Opcode, Region, Symbol, Table};

use crate::{
    Operation, Pass, PassContext, PassResult, Pipeline, Prerequisites, Role, Setup, Unit, pass,
};

/// A pass on `Outer` that runs a pipeline on each unit of another kind inside it.
///
/// Once [registered](crate::Passes::add_nest), it is inserted wherever pipeline text names a pass
/// on that kind. One of its options is that pipeline.
pub trait Nest<Outer: Unit>: Pass<Outer> {
    /// The kind of unit that it finds.
    type Inner: Unit;
}

pass! {
    /// Runs a pipeline on every function, on all cores.
    pub struct EachFunction("function", "func.func", "llvm.func") {
        /// The MLIR ops that a function must stand in, outermost first, without the top module.
        within: Vec<String> = Vec::new(),
        /// The passes, which one function goes through before its worker takes the next.
        pipeline: Pipeline<Body> = Pipeline::default(),
    }
}

impl EachFunction {
    /// Which functions stand in the ops of `within`.
    fn select(&self, module: &Module) -> Result<Table<Symbol, bool>, Diagnostic> {
        let holds_no_function = |name: &&String| {
            module.cx().registry().opcode(name).is_some_and(|opcode| opcode != Opcode::MODULE)
        };
        if let Some(name) = self.within.iter().find(holds_no_function) {
            let message = format!("'{name}' holds no functions for function passes to run on");
            return Err(Diagnostic::new(None, message).with_help("nest them in 'func.func'"));
        }
        let mut selected = Table::default();
        let Some(outline) = module.outline() else { return Ok(selected) };
        for mark in outline.all_ops().filter(|&op| outline.opcode(op) == Opcode::DEFINITION) {
            let Some(Attr::Symbol(symbol)) = outline.property(mark, Name::SYMBOL) else { continue };
            let around: Vec<_> =
                std::iter::successors(outline.parent_op(mark), |&op| outline.parent_op(op))
                    .collect();
            let names = around.iter().rev().skip(1).map(|&op| outline.op_name(op));
            selected[symbol] = names.take(self.within.len()).eq(self.within.iter().map(|it| &**it));
        }
        Ok(selected)
    }
}

impl Pass<Module> for EachFunction {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let selected = if self.within.is_empty() { None } else { Some(self.select(module)?) };
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| match &selected {
            Some(selected) if !selected[cx.function()] => Ok(()),
            _ => self.pipeline.run(body, cx),
        })
    }

    fn role(&self) -> Role {
        Role::Container
    }
}

impl Nest<Module> for EachFunction {
    type Inner = Body;
}

pass! {
    /// Runs a pipeline on the ops of a function, or on those inside an op. Inner ops come first.
    pub struct EachOp("op") {
        /// The name of the ops to visit, or nothing for all.
        name: String = String::new(),
        /// The passes.
        pipeline: Pipeline<Operation> = Pipeline::default(),
    }
}

/// The ops of some regions in their order, each after those inside it.
fn postorder(body: &Body, regions: &[Region]) -> Vec<Op> {
    let ops_in = |regions: &[Region], into: &mut Vec<Op>| {
        let blocks = regions.iter().flat_map(|&region| body.blocks(region));
        into.extend(blocks.flat_map(|block| body.ops(block)));
    };
    let (mut stack, mut order) = (Vec::new(), Vec::new());
    ops_in(regions, &mut stack);
    while let Some(op) = stack.pop() {
        order.push(op);
        ops_in(body.regions(op), &mut stack);
    }
    order.reverse();
    order
}

impl EachOp {
    fn visit(
        &self,
        ops: Vec<Op>,
        unit: &mut Operation,
        cx: &mut PassContext<'_, Operation>,
    ) -> PassResult {
        for op in ops {
            unit.op = op;
            if self.pipeline.passes().any(|pass| unit.accepts(pass))
                && (self.name.is_empty() || unit.body.op_name(op) == self.name)
            {
                self.pipeline.run(unit, cx)?;
            }
        }
        Ok(())
    }
}

/// A unit that has ops inside it.
trait HoldsOps: Unit {
    fn visit_ops(&mut self, nest: &EachOp, cx: &mut PassContext<'_, Self>) -> PassResult;
}

impl HoldsOps for Body {
    fn visit_ops(&mut self, nest: &EachOp, cx: &mut PassContext<'_>) -> PassResult {
        let ops = postorder(self, &[Body::ROOT]);
        let Some(&op) = ops.first() else { return Ok(()) };
        let mut unit = Operation { body: self.take(), op };
        let outcome = nest.visit(ops, &mut unit, &mut cx.enter_part());
        *self = unit.body;
        outcome
    }
}

impl HoldsOps for Operation {
    fn visit_ops(&mut self, nest: &EachOp, cx: &mut PassContext<'_, Self>) -> PassResult {
        let outer = self.op;
        let outcome = nest.visit(postorder(&self.body, self.body.regions(outer)), self, cx);
        self.op = outer;
        outcome
    }
}

impl<U: HoldsOps> Pass<U> for EachOp {
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        unit.visit_ops(self, cx)
    }

    fn initialize(&mut self, _: &Setup<'_>) -> Result<(), Diagnostic> {
        let name = self.name.as_str();
        let mut restricted = self.pipeline.passes().filter(|pass| !pass.ops.is_empty());
        let misfit = restricted.find(|pass| !name.is_empty() && !pass.ops.contains(&name));
        misfit.map_or(Ok(()), |pass| {
            let ops = pass.ops.join("', '");
            Err(Diagnostic::new(None, format!("'{}' runs on '{ops}', not on '{name}'", pass.name)))
        })
    }

    fn repeats(&self) -> bool {
        true
    }

    fn role(&self) -> Role {
        Role::Container
    }
}

impl<U: HoldsOps> Nest<U> for EachOp {
    type Inner = Operation;
}
