//! The passes that serve every dialect. They know no file format.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.

#[doc(hidden)]
pub mod edit;
pub mod ipo;
pub mod loops;
pub mod lower;
pub mod memory;
pub mod scalar;
pub mod sink;
mod structured;
pub mod vectorize;

use lapidary_ir::Registry;
use lapidary_pass::Passes;

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(passes: &mut Passes) {
    loops::register_passes(passes);
    lower::register_passes(passes);
    vectorize::register_passes(passes);
    passes.add(ipo::AlwaysInline::default);
    passes.add(ipo::FunctionAttrs::default);
    passes.add(ipo::FoldGlobals::default);
    passes.add(ipo::GlobalDce::default);
    passes.add(ipo::GlobalSroa::default);
    passes.add(ipo::InferAttrs::default);
    passes.add(ipo::Inliner::default);
    passes.add(ipo::IpSccp::default);
    passes.add(ipo::ReleaseAnnexes::default);
    passes.add(ipo::ScalarizeArguments::default);
    passes.add(memory::Dse::default);
    passes.add(memory::GlobalLoadStoreElimination::default);
    passes.add(memory::Gvn::default);
    passes.add(memory::HeapToStack::default);
    passes.add(memory::LoadForwarding::default);
    passes.add(memory::Mem2Reg::default);
    passes.add(memory::MemcpyOpt::default);
    passes.add(memory::Sroa::default);
    passes.add(scalar::Adce::default);
    passes.add(scalar::Canonicalize::default);
    passes.add(scalar::Compact::default);
    passes.add(scalar::Dce::default);
    passes.add(scalar::EarlyCse::default);
    passes.add(scalar::Implications::default);
    passes.add(scalar::InstCombine::default);
    passes.add(scalar::JumpThreading::default);
    passes.add(scalar::LowerExpect::default);
    passes.add(scalar::Reassociate::default);
    passes.add(scalar::Sccp::default);
    passes.add(scalar::SimplifyCfg::default);
    passes.add(scalar::SwitchToTable::default);
    passes.add(scalar::TailCallElim::default);
    passes.add(sink::ControlFlowSink::default);
    passes.add(sink::SinkOperandDefs::default);
    passes.add_analysis::<lapidary_analysis::Frontiers>();
    passes.add_analysis::<lapidary_analysis::Reach>();
    passes.add_module_analysis::<lapidary_analysis::SymbolGraph>();
    passes.add_printable::<lapidary_analysis::Liveness>();
    passes.add_printable::<lapidary_analysis::Loops>();
    passes.add_printable::<lapidary_analysis::Probabilities>();
    passes.add_printable::<lapidary_analysis::Ranges>();
}

/// Attaches the rewriting rules of this crate to their ops.
pub fn register_patterns(registry: &mut Registry) {
    scalar::register_patterns(registry);
    memory::register_patterns(registry);
    ipo::register_interfaces(registry);
    structured::register(registry);
}
