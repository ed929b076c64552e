//! Passes on values and branches.

mod adce;
mod canonicalize;
mod compact;
mod dce;
mod early_cse;
mod implications;
mod instcombine;
mod jump_threading;
mod lower_expect;
mod reassociate;
pub(crate) mod sccp;
mod simplifycfg;
mod switch_tables;
mod tail_calls;
mod tail_recursion;

pub use self::adce::Adce;
pub use self::canonicalize::Canonicalize;
pub use self::compact::Compact;
pub use self::dce::Dce;
pub use self::early_cse::EarlyCse;
pub(crate) use self::early_cse::{Expressions, is_visible, merge_into};
pub use self::implications::Implications;
pub use self::instcombine::InstCombine;
pub(crate) use self::instcombine::register_patterns;
pub use self::jump_threading::JumpThreading;
pub use self::lower_expect::LowerExpect;
pub use self::reassociate::Reassociate;
pub use self::sccp::Sccp;
pub use self::simplifycfg::SimplifyCfg;
pub use self::switch_tables::SwitchToTable;
pub use self::tail_calls::TailCallElim;
