//! A thin, safe wrapper over the system's [isl](https://libisl.sourceforge.io), 0.25 or later.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! Types and functions have isl's names, so its manual applies. Three things differ:
//!
//! - Every argument is borrowed. Where isl consumes one, it gets a counted copy.
//! - A failure spreads, as in isl: an operation on a failed object gives a failed object. It comes
//!   out as an [`Error`] at the first question, and at the end of [`Ctx::within`].
//! - Syntax trees come back as plain Rust values: [`Ast`] and [`Expr`].
//!
//! ```
//! use lapidary_isl::{Ctx, Set};
//!
//! let ctx = Ctx::new();
//! let is_empty = ctx.within(10_000, || {
//!     let even = Set::read_from_str(&ctx, "{ [i] : i mod 2 = 0 }");
//!     even.intersect(&Set::read_from_str(&ctx, "{ [7] }")).is_empty()
//! });
//! assert_eq!(is_empty, Ok(true));
//! ```

#[macro_use]
mod binding;
mod ast;
mod context;
mod expr;
mod flow;
mod functions;
mod maps;
mod parts;
mod schedules;
mod sets;
mod values;

pub use ast::Ast;
pub use context::{Ctx, Error, Result, Setting, version};
pub use expr::{Binary, Expr};
pub use flow::Flow;
pub use parts::NodeKind;

objects! {
    printable:
    Aff "aff", BasicMap "basic_map", BasicSet "basic_set", Id "id", Map "map",
    MultiAff "multi_aff", MultiUnionPwAff "multi_union_pw_aff",
    MultiVal "multi_val", Point "point", PwAff "pw_aff", PwMultiAff "pw_multi_aff",
    Schedule "schedule", ScheduleNode "schedule_node", Set "set", Space "space",
    UnionMap "union_map", UnionPwAff "union_pw_aff", UnionSet "union_set", Val "val"
}

objects! {
    AstBuild "ast_build", AstExpr "ast_expr", AstNode "ast_node", AstNodeList "ast_node_list",
    LocalSpace "local_space", Mat "mat", ScheduleConstraints "schedule_constraints"
}

/// A kind of dimension.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dim {
    /// The constant column of a matrix.
    Constant = 0,
    /// A parameter.
    Param = 1,
    /// One of the domain of a map or a function.
    In = 2,
    /// One of the range of a map, or of a set.
    Out = 3,
    /// An integer division.
    Div = 4,
}

impl Dim {
    /// One of a set.
    pub const SET: Self = Self::Out;
}
