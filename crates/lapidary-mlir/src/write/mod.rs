//! The writer. The outline is written with a gap for each global, and workers fill those.

mod custom;
mod globals;
mod labels;
mod loops;
mod ops;
mod text;
mod view;

use std::io;

use lapidary_ir::{Attr, Body, Module, Name, Spelling, Symbol, Symbols, Table};
use rayon::prelude::*;

use self::ops::{Gap, OpWriter};
use self::text::Text;
pub(crate) use self::text::type_text;
use crate::embed;

/// How to write a module.
#[derive(Clone, Copy, Default, Debug)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Whether every op is in the generic syntax.
    pub generic: bool,
    /// Whether locations are written.
    pub debug_info: bool,
}

impl WriteOptions {
    /// The default: custom syntax, without locations.
    pub const fn new() -> Self {
        Self { generic: false, debug_info: false }
    }
}

/// Writes a module that passes the verifier.
///
/// One that MLIR's dialects cannot say, such as one read from LLVM IR, is written in the generic
/// syntax of a dialect `lapidary`, from which [`read`](crate::read()) restores it.
///
/// # Errors
/// Those of `out`.
pub fn write(module: &Module, options: WriteOptions, out: &mut dyn io::Write) -> io::Result<()> {
    let native = is_from_mlir(module).then(|| render(module, options)).flatten();
    let text = native.or_else(|| render(&embed::embed(module), WriteOptions::default()));
    let Rendered { outline, globals } =
        text.ok_or_else(|| io::Error::other("the module has no text"))?;
    let mut written = 0;
    for (offset, global) in globals {
        out.write_all(&outline[std::mem::replace(&mut written, offset)..offset])?;
        out.write_all(&global)?;
    }
    out.write_all(&outline[written..])
}

/// The text of one function for a person to read, unless MLIR's dialects cannot say what it holds.
pub fn write_function(body: &Body, symbols: &Symbols, symbol: Symbol) -> Option<Vec<u8>> {
    let (aliases, options) = Default::default();
    globals::write_with_body(body, symbols, symbol, 0, options, Text::new(body.cx(), &aliases))
}

fn is_from_mlir(module: &Module) -> bool {
    let mut bodies = module.bodies().peekable();
    (module.outline().is_some() || bodies.peek().is_some())
        && bodies.all(|(_, body)| body.spelling() == Spelling::Mlir)
}

struct Rendered {
    outline: Vec<u8>,
    /// The text of each global, with the offset in the outline where it goes.
    globals: Vec<(usize, Vec<u8>)>,
}

/// None if the module holds something that MLIR's dialects cannot say.
fn render(module: &Module, options: WriteOptions) -> Option<Rendered> {
    let (cx, symbols) = (&**module.cx(), module.symbols());
    let needed = module
        .header
        .aliases
        .iter()
        .filter(|alias| options.debug_info || !alias.only_for_locations);
    let (definitions, aliases) = text::define_aliases(cx, needed.copied());
    let empty = embed::empty_outline(module.cx()).0;
    let outline = module.outline().unwrap_or(&empty);
    let mut is_placed = Table::<Symbol, bool>::default();
    for op in outline.all_ops() {
        if let Some(Attr::Symbol(symbol)) = outline.property(op, Name::SYMBOL) {
            is_placed[symbol] = true;
        }
    }
    let mut writer = OpWriter::new(Text::new(cx, &aliases), outline, symbols, options, true);
    writer.out.bytes = definitions;
    writer.unplaced = symbols.all().iter().copied().filter(|&symbol| !is_placed[symbol]).collect();
    writer.op(outline.first_op(outline.entry_of(Body::ROOT)?)?);
    for &section in &module.header.verbatim {
        writer.out.put("\n").name(section).put("\n");
    }
    let fill = |&Gap { offset, symbol, indent }: &Gap| {
        Some((
            offset,
            globals::write_global(module, symbol, indent, options, Text::new(cx, &aliases))?,
        ))
    };
    let globals = writer.gaps.par_iter().map(fill).collect::<Option<_>>()?;
    (!writer.out.is_unspellable).then_some(Rendered { outline: writer.out.bytes, globals })
}
