//! Passes that write the IR to files for people to look at. They are here because they know its formats.

mod dump;
mod graph;

use lapidary_pass::Passes;

use super::print_ir::{function_text, module_text};

pub(crate) fn register(passes: &mut Passes) {
    passes.add(dump::DumpModule::default);
    passes.add(graph::DotCfg::default);
}
