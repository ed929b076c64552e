//! Passes that look at more than one function.

mod function_attrs;
mod globaldce;
mod globals;
mod infer_attributes;
mod inline;
mod ipsccp;
mod scalarize;

use lapidary_ir::Effects;

pub use self::function_attrs::FunctionAttrs;
pub use self::globaldce::{GlobalDce, ReleaseAnnexes};
pub(crate) use self::globals::register_interfaces;
pub use self::globals::{FoldGlobals, GlobalPart, GlobalSroa, SplitsGlobals};
pub use self::infer_attributes::InferAttrs;
pub use self::inline::{AlwaysInline, Inliner};
pub use self::ipsccp::IpSccp;
pub use self::scalarize::ScalarizeArguments;

const READ_WRITE: Effects = Effects::READ.union(Effects::WRITE);
