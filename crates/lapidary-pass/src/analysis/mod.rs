//! Analyses of a function, of one op and of a module. The edit record says when each is stale.

mod cache;
mod module;

use std::any::Any;
use std::fmt::Write;

use lapidary_ir::{Block, Body, DomTree, Handle, Module, Op};

pub use self::cache::AnalysisContext;
pub(crate) use self::cache::{AnalysisCache, Reads};
pub use self::module::ModuleAnalysisContext;
pub(crate) use self::module::ModuleCache;

/// What the result of an analysis follows from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Input {
    /// The blocks, edges and regions of a body alone.
    ControlFlow,
    /// Anything in a body.
    Body,
}

/// Whether a cached result says the same as a fresh one: usually `Some(Self::eq)`.
///
/// [`Settings::verify_analyses`](crate::Settings::verify_analyses) asks for it of an analysis whose
/// results outlive edits. Of the others it checks that no edit went unrecorded.
pub type Same<A> = Option<fn(&A, &A) -> bool>;

/// Facts about one function, computed when first asked for and kept until an edit outdates them.
pub trait Analysis: Any + Send + Sync {
    /// Its name in pipeline text.
    const NAME: &'static str;

    /// What it reads of the body itself. What it reads through the context is noted as it does.
    const INPUT: Input = Input::Body;

    /// How two results are compared.
    const SAME: Same<Self> = None;

    /// Computes it.
    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self;
}

/// Facts about one op, such as a loop with its regions, kept until its function is edited.
pub trait OpAnalysis: Any + Send + Sync {
    /// Its name in reports.
    const NAME: &'static str;

    /// How two results are compared.
    const SAME: Same<Self> = None;

    /// Computes it.
    fn compute(body: &Body, op: Op, cx: &mut AnalysisContext<'_>) -> Self;
}

/// Facts about a module, kept until any of its globals or bodies is edited.
pub trait ModuleAnalysis: Any + Send + Sync {
    /// Its name in pipeline text.
    const NAME: &'static str;

    /// How two results are compared.
    const SAME: Same<Self> = None;

    /// Computes it.
    fn compute(module: &Module, cx: &mut ModuleAnalysisContext<'_>) -> Self;

    /// The text that `print<name>` shows after the name and a colon. It ends in a newline.
    fn print(&self, _module: &Module) -> String {
        "computed\n".to_owned()
    }
}

/// An analysis that `print<name>` can show, once it is [registered](crate::Passes::add_printable).
pub trait Printable: Analysis {
    /// The text that follows the function's name and a colon. It ends in a newline.
    fn print(&self, body: &Body) -> String;
}

/// How a printed analysis refers to a block: by its name, or else by a number.
pub fn block_label(body: &Body, block: Block) -> String {
    let named = |name| format!("%{}", body.cx().text(name));
    body.block_name(block).map_or_else(|| format!("#{}", block.index()), named)
}

impl Analysis for DomTree {
    const NAME: &'static str = "domtree";
    const INPUT: Input = Input::ControlFlow;
    const SAME: Same<Self> = Some(Self::eq);

    fn compute(body: &Body, _: &mut AnalysisContext<'_>) -> Self {
        DomTree::new(body)
    }
}

impl Printable for DomTree {
    fn print(&self, body: &Body) -> String {
        let mut text = String::from("\n");
        for &block in self.preorder() {
            let under = self.parent(block).map(|it| format!(" under {}", block_label(body, it)));
            _ = writeln!(text, "  {}{}", block_label(body, block), under.unwrap_or_default());
        }
        text
    }
}
