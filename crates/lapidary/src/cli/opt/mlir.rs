//! The flags of `mlir-opt` that `lapidary opt` has too.

use std::io::{BufWriter, Write};
use std::ops::Range;

use lapidary_ir::Module;
use lapidary_mlir::{ReadOptions, WriteOptions};

use crate::cli::input::Source;
use crate::cli::output::Unwritten;

#[derive(clap::Args)]
#[command(next_help_heading = "MLIR")]
pub(super) struct MlirFlags {
    /// Treat each part between lines of '// -----' as a module of its own
    #[arg(long)]
    pub(super) split_input_file: bool,
    /// Write every op in the generic syntax
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Write locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Accepted from habit: ops of unknown dialects are always kept
    #[arg(long = "allow-unregistered-dialect")]
    _allow_unregistered_dialect: bool,
}

impl MlirFlags {
    pub(super) fn read_options<'a>(
        &self,
        source: &'a Source,
        range: Option<Range<usize>>,
    ) -> ReadOptions<'a> {
        let mut options = ReadOptions::default();
        options.range = range;
        options.locate_in = self.mlir_print_debuginfo.then_some(&source.name);
        options
    }

    pub(super) fn write(&self, module: &Module, out: &mut dyn Write) -> Result<(), Unwritten> {
        let mut options = WriteOptions::new();
        options.generic = self.mlir_print_op_generic;
        options.debug_info = self.mlir_print_debuginfo;
        let mut out = BufWriter::with_capacity(1 << 18, out);
        lapidary_mlir::write(module, options, &mut out)?;
        Ok(out.flush()?)
    }
}
