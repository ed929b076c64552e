//! Passes on values and branches.

mod canonicalize;
mod dce;
mod early_cse;
mod implications;
mod instcombine;
mod jump_threading;
mod lower_expect;
pub(crate) mod sccp;
mod simplifycfg;
mod tail_calls;

pub use self::canonicalize::Canonicalize;
pub use self::dce::Dce;
pub use self::early_cse::EarlyCse;
pub use self::implications::Implications;
pub use self::instcombine::InstCombine;
pub(crate) use self::instcombine::register_patterns;
pub use self::jump_threading::JumpThreading;
pub use self::lower_expect::LowerExpect;
pub use self::sccp::Sccp;
pub use self::simplifycfg::SimplifyCfg;
pub use self::tail_calls::TailCallElim;
