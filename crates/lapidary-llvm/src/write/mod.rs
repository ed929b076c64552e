//! The writer.
//!
//! The bodies are [surveyed](survey) in parallel, what they refer to is [numbered](numbering) in
//! order, and then pieces of the text are printed in parallel, a batch at a time, so that only a
//! little of it is ever in memory.

mod attributes;
mod body;
mod constants;
mod globals;
mod instructions;
mod locals;
mod metadata;
mod numbering;
mod printer;
mod survey;

use std::io::{self, Write};

use lapidary_ir::{Body, Diagnostic, Md, Module, Opcode, Symbol, Symbols, Table, Type};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::numbering::{Numbering, globals_in_text_order};
pub(crate) use self::printer::type_to_string;
use self::printer::{Printer, Text};
use self::survey::{Survey, addressed_functions};

/// Why a module was not written in full.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The module holds an op or a type that LLVM IR has no spelling for.
    #[error(transparent)]
    Unspellable(Diagnostic),
    /// The output failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// About how many lines a piece has.
const PIECE_LINES: usize = 2048;
/// How many pieces are printed for each thread while those before them are written.
const PIECES_PER_THREAD: usize = 12;

/// A part of the text that is printed by one thread.
enum Piece<'a> {
    Header,
    Globals(&'a [Symbol]),
    /// Missing declarations, attribute groups and named metadata.
    Tables,
    Nodes(&'a [Md]),
    Verbatim,
}

struct Plan<'a> {
    module: &'a Module,
    numbering: Numbering,
    order: Vec<Symbol>,
    rewritten: Table<Symbol, Option<Box<Body>>>,
    intrinsics: Vec<(Opcode, Type)>,
}

/// Writes a module. After an error, `out` may hold a part of it.
pub fn write(module: &Module, out: &mut dyn Write) -> Result<(), WriteError> {
    let plan = Plan::new(module);
    let pieces = plan.pieces();
    let mut batches = pieces.chunks(PIECES_PER_THREAD * rayon::current_num_threads());
    let (mut printed, mut at_start) = (Vec::new(), true);
    loop {
        let (batch, ready) = (batches.next(), std::mem::take(&mut printed));
        rayon::in_place_scope(|scope| {
            let pieces = batch.unwrap_or_default().par_iter().with_max_len(1);
            scope.spawn(|_| printed = pieces.map(|piece| plan.print(piece)).collect());
            ready.into_iter().try_for_each(|text: Text<'_>| {
                if let Some(fault) = text.fault {
                    return Err(WriteError::Unspellable(fault));
                }
                let bytes = if at_start { text.out.trim_ascii_start() } else { &text.out };
                at_start &= bytes.is_empty();
                Ok(out.write_all(bytes)?)
            })
        })?;
        if batch.is_none() {
            return Ok(());
        }
    }
}

/// Writes one function for a person to read, without the attribute groups and metadata nodes that
/// it refers to. A dialect's op is shown with its operands and regions, and whatever else LLVM IR
/// cannot express is marked `<unspellable>`.
pub fn write_function(
    body: &Body,
    symbols: &Symbols,
    symbol: Symbol,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (survey, mut numbering) = (Survey::of(body), Numbering::default());
    numbering.shallow = true;
    numbering.number_globals(symbols, symbols.all());
    numbering.add_global(symbols, symbol);
    numbering.add_body(symbol, body, &survey);
    let mut printer = Printer { text: Text::new(body.cx()), symbols, numbering: &numbering };
    printer.global(symbol, Some(survey.rewritten.as_deref().unwrap_or(body)));
    out.write_all(printer.out.trim_ascii_start())
}

impl<'a> Plan<'a> {
    fn new(module: &'a Module) -> Self {
        let (cx, symbols) = (module.cx(), module.symbols());
        let order = globals_in_text_order(symbols);
        let surveys: Vec<_> =
            order.par_iter().map(|&symbol| module.body(symbol).map(Survey::of)).collect();
        let mut numbering = Numbering::default();
        numbering.number_globals(symbols, &order);
        if surveys.iter().flatten().any(|survey| !survey.labelled.is_empty()) {
            numbering.named_labels = addressed_after_definition(module);
        }
        let first_function =
            order.partition_point(|&symbol| symbols[symbol].as_function().is_none());
        order[..first_function].iter().for_each(|&symbol| numbering.add_global(symbols, symbol));
        for (_, nodes) in &module.header.named_metadata {
            nodes.iter().for_each(|&node| numbering.add_node(cx, node));
        }
        let mut rewritten: Table<Symbol, Option<Box<Body>>> = Table::default();
        let (mut intrinsics, mut seen) = (Vec::new(), FxHashSet::default());
        for (&symbol, survey) in order.iter().zip(surveys).skip(first_function) {
            numbering.add_global(symbols, symbol);
            let (Some(body), Some(survey)) = (module.body(symbol), survey) else { continue };
            numbering.add_body(symbol, body, &survey);
            intrinsics
                .extend(survey.intrinsics.into_iter().filter(|&intrinsic| seen.insert(intrinsic)));
            rewritten[symbol] = survey.rewritten;
        }
        Self { module, numbering, order, rewritten, intrinsics }
    }

    fn lines(&self, symbols: &[Symbol]) -> usize {
        symbols.iter().map(|&symbol| 2 + self.module.body(symbol).map_or(0, Body::op_count)).sum()
    }

    fn pieces(&self) -> Vec<Piece<'_>> {
        let mut lines = 0;
        let globals = self.order.split_inclusive(|&symbol| {
            lines += self.lines(&[symbol]);
            lines >= PIECE_LINES && std::mem::take(&mut lines) > 0
        });
        let mut pieces = vec![Piece::Header];
        pieces.extend(globals.map(Piece::Globals));
        pieces.push(Piece::Tables);
        pieces.extend(self.numbering.nodes.order.chunks(PIECE_LINES).map(Piece::Nodes));
        pieces.push(Piece::Verbatim);
        pieces
    }

    fn print(&self, piece: &Piece<'_>) -> Text<'_> {
        const LINE_BYTES: usize = 72;
        let (module, symbols) = (self.module, self.module.symbols());
        let mut p = Printer { text: Text::new(module.cx()), symbols, numbering: &self.numbering };
        match *piece {
            Piece::Header => {
                p.header(module);
                if self.order.first().is_some_and(|&first| symbols[first].as_function().is_none()) {
                    p.put("\n");
                }
            }
            Piece::Globals(globals) => {
                p.out.reserve(self.lines(globals) * LINE_BYTES);
                for &symbol in globals {
                    p.global(symbol, self.rewritten[symbol].as_deref().or(module.body(symbol)));
                }
            }
            Piece::Tables => {
                self.intrinsics.iter().for_each(|&(opcode, ty)| p.declare_intrinsic(opcode, ty));
                p.group_definitions();
                p.named_metadata(module);
                p.put(if self.numbering.nodes.order.is_empty() { "" } else { "\n" });
            }
            Piece::Nodes(nodes) => {
                p.out.reserve(nodes.len() * LINE_BYTES);
                nodes.iter().for_each(|&node| p.node_definition(node));
            }
            Piece::Verbatim => {
                for &line in &module.header.verbatim {
                    p.raw(line);
                    p.put("\n");
                }
            }
        }
        p.text
    }
}

/// The functions whose blocks a later function takes the address of. LLVM forgets a function's
/// numbers at its end, so those blocks need names.
fn addressed_after_definition(module: &Module) -> Table<Symbol, bool> {
    let bodies: Vec<_> = module.bodies().collect();
    let addressed = |&(_, body): &(Symbol, &Body)| {
        let mut found = FxHashSet::default();
        let in_records =
            |op| body.debug_records_before(op).flat_map(|record| body.debug_operands(record));
        for value in body.all_ops().flat_map(|op| body.inputs(op).chain(in_records(op).copied())) {
            addressed_functions(body.cx(), value, &mut found);
        }
        found
    };
    let addressed: Vec<_> = bodies.par_iter().map(addressed).collect();
    let (mut later, mut result) = (FxHashSet::default(), Table::default());
    for (&(symbol, _), addressed) in bodies.iter().zip(addressed).rev() {
        result[symbol] = later.contains(&symbol);
        later.extend(addressed);
    }
    result
}
