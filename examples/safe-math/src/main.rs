//! Lapidary for a language in which division and addition cannot go wrong.

mod analysis;
mod dialect;
mod pass;

use lapidary::{ExtensionPoint, Plugin, Toolbox};

fn register(toolbox: &mut Toolbox) {
    toolbox.passes.add_printable::<analysis::Divisions>();

    toolbox.passes.add(pass::GuardDivision::default);
    toolbox.insert(ExtensionPoint::Start, "guard-division");

    toolbox.registry.add_op(dialect::ADD);
    toolbox.passes.add(dialect::LowerSafe::default);
    toolbox.insert(ExtensionPoint::End, "lower-safe");
}

fn main() -> std::process::ExitCode {
    lapidary::cli::main_with(&[Plugin::new("safe", register)])
}
