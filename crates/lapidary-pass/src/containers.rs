//! Passes that run other passes.

use lapidary_ir::{Body, Module};

use crate::{Pass, PassContext, PassResult, Pipeline, Prerequisites, Role, Unit, pass};

/// A pass on `Outer` that runs a pipeline on each unit of another kind inside it.
///
/// Once [registered](crate::Passes::add_nest), it is inserted wherever pipeline text names a pass
/// on that kind. Its one option is that pipeline.
pub trait Nest<Outer: Unit>: Pass<Outer> {
    /// The kind of unit that it finds.
    type Inner: Unit;
}

pass! {
    /// Runs a pipeline on every function, on all cores.
    pub struct EachFunction("function", "func.func", "llvm.func", "any") {
        /// The passes, which one function goes through before its worker takes the next.
        pipeline: Pipeline<Body> = Pipeline::default(),
    }
}

impl Pass<Module> for EachFunction {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| self.pipeline.run(body, cx))
    }

    fn role(&self) -> Role {
        Role::Container
    }
}

impl Nest<Module> for EachFunction {
    type Inner = Body;
}

pass! {
    /// Repeats a pipeline until a round changes nothing.
    pub struct Fixpoint<U>("fixpoint") {
        /// The most rounds to run. Reaching it is no error.
        max_iteration_count: u32 = 10,
        /// The passes to repeat.
        optimization_pipeline: Pipeline<U> = Pipeline::default(),
    }
    const CAP_REACHED = "Max iterations reached";
}

impl<U: Unit> Pass<U> for Fixpoint<U> {
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        for _ in 0..self.max_iteration_count {
            let before = unit.stamp();
            self.optimization_pipeline.run(unit, cx)?;
            if unit.stamp() == before {
                return Ok(());
            }
        }
        cx.count(CAP_REACHED);
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Container
    }
}
