//! Static control parts as units.

use lapidary_ir::{Body, Op, Stamp};
use lapidary_pass::{FunctionScope, Ir, PassContext, Unit};

use crate::model::Scop;

/// The context of a pass on a [`ScopUnit`].
pub type ScopContext<'a> = PassContext<'a, ScopUnit>;

/// A region of loops, with its model. Only `codegen` edits the body.
pub struct ScopUnit {
    pub(crate) body: Body,
    /// The op that remarks about the whole region point at.
    pub(crate) anchor: Op,
    scop: Scop,
    edits: u32,
    is_abandoned: bool,
    pub(crate) cache: crate::api::Cache,
}

impl ScopUnit {
    #[doc(hidden)]
    pub fn scop(&self) -> &Scop {
        &self.scop
    }

    /// The model, to change. This counts as an edit.
    #[doc(hidden)]
    pub fn edit(&mut self) -> &mut Scop {
        self.edits += 1;
        &mut self.scop
    }

    /// Leaves the loops as they are, and says why. No further optimization runs on them.
    pub fn abandon(&mut self, cx: &mut ScopContext, reason: impl std::fmt::Display) {
        cx.remark(&self.body, self.anchor, || format!("left as it is: {reason}"));
        self.is_abandoned = true;
    }
}

impl Unit for ScopUnit {
    const NAME: &'static str = "scop";
    type Scope<'a> = FunctionScope<'a>;
    type Stamp = (Stamp, u32);

    fn stamp(&self) -> Self::Stamp {
        (self.body.stamp(), self.edits)
    }

    fn ir<'a>(&'a self, scope: &'a FunctionScope<'_>) -> Ir<'a> {
        self.body.ir(scope)
    }

    fn wants(&self, _: &FunctionScope<'_>, _: u64) -> bool {
        !self.is_abandoned
    }
}
