//! Single ops as units.

use lapidary_ir::{Body, Op, Stamp};

use crate::{Checked, FunctionScope, Ir, PassInfo, Settings, Unit};

/// One op of a function, such as an `scf.for`, for a pass to work on.
///
/// The pass may edit anything in the body, and erase the op. Ops that it adds are not visited.
#[non_exhaustive]
pub struct Operation {
    /// The whole function.
    pub body: Body,
    /// The op.
    pub op: Op,
}

impl Unit for Operation {
    const NAME: &'static str = "op";
    type Scope<'a> = FunctionScope<'a>;
    type Stamp = Stamp;

    fn stamp(&self) -> Stamp {
        self.body.stamp()
    }

    fn ir<'a>(&'a self, scope: &'a FunctionScope<'_>) -> Ir<'a> {
        self.body.ir(scope)
    }

    fn accepts(&self, pass: &PassInfo) -> bool {
        self.body.is_live(self.op)
            && (pass.ops.is_empty() || pass.ops.contains(&&*self.body.op_name(self.op)))
    }

    fn wants(&self, scope: &FunctionScope<'_>, _: u64) -> bool {
        scope.may_optimize()
    }

    fn verify_analyses(&self, scope: &mut FunctionScope<'_>, settings: &Settings) -> Checked {
        self.body.verify_analyses(scope, settings)
    }
}
