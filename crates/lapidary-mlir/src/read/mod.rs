//! The reader. One pass reads the outline and skips function bodies; workers then read those.

mod affine;
mod attrs;
mod build;
mod control;
mod custom;
mod elements;
mod foreign;
mod numbers;
mod ops;
mod outline;
mod regions;
mod tokens;
mod types;

use std::ops::Range;
use std::sync::Arc;

use lapidary_ir::dialects::Location;
use lapidary_ir::{
    Attr, Body, Context, Diagnostic, GlobalKind, Linkage, Md, Module, Name, NamedAttr, NewOp, Op,
    Opcode, Point, PropsData, Region, Registry, Spelling, Symbol, Type,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::attrs::Aliases;
use self::elements::Resources;
use self::outline::{DeferredBody, Definition, Outline};
use self::regions::Scope;
use self::tokens::{fault, shown};
use crate::embed;

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// The line at which [`split`] cuts a file.
pub const SPLIT_MARKER: &str = "// -----";

/// About the least text that an op takes, for sizing a body.
const BYTES_PER_OP: usize = 24;

/// What to read, and how.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct ReadOptions<'a> {
    /// The part of the source that holds the module, if not all of it.
    pub range: Option<Range<usize>>,
    /// A file name. With it, whatever states no location gets its place in that file.
    pub locate_in: Option<&'a str>,
}

/// Reads a module. It is not verified.
///
/// # Errors
/// The first fault in the text.
pub fn read(source: &[u8], registry: Arc<Registry>) -> std::result::Result<Module, Diagnostic> {
    read_with(source, registry, &ReadOptions::default())
}

/// Reads a module as [`read`] does, with options.
///
/// # Errors
/// The first fault in the text.
pub fn read_with(
    source: &[u8],
    registry: Arc<Registry>,
    options: &ReadOptions<'_>,
) -> std::result::Result<Module, Diagnostic> {
    let Range { start, end } = options.range.clone().unwrap_or(0..source.len());
    let source = &source[..end.min(source.len())];
    if u32::try_from(source.len()).is_err() {
        return Err(Diagnostic::new(None, "the input is larger than 4 GiB"));
    }
    let start =
        start.max(if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }).min(source.len());
    let cx = Context::new(registry, embed::data_layout(&source[start..]));
    let lines = options.locate_in.map(|file| Lines::new(cx.name(file), source, start));
    let module = read_module(&cx, source, start, lines.as_ref());
    let module = module.map_err(|fault| foreign::explain(*fault, source, start))?;
    embed::extract(module, source.len() - start)
}

/// The parts of a file between lines of [`SPLIT_MARKER`], each of which is a module.
pub fn split(source: &[u8]) -> Vec<Range<usize>> {
    let is_marker = |&at: &usize| source.get(at + SPLIT_MARKER.len()) != Some(&b'-');
    let cuts = memchr::memmem::find_iter(source, SPLIT_MARKER).filter(is_marker);
    let mut start = 0;
    cuts.chain([source.len()]).map(|cut| std::mem::replace(&mut start, cut)..cut).collect()
}

/// Where the lines of a module start.
struct Lines {
    file: Name,
    starts: Vec<usize>,
    /// How many lines come before the first of those.
    skipped: usize,
}

impl Lines {
    fn new(file: Name, source: &[u8], start: usize) -> Self {
        let breaks = memchr::memchr_iter(b'\n', &source[start..]).map(|at| start + at + 1);
        let skipped = memchr::memchr_iter(b'\n', &source[..start]).count();
        Self { file, starts: [start].into_iter().chain(breaks).collect(), skipped }
    }

    fn locate(&self, cx: &Context, offset: usize) -> Md {
        let line = self.starts.partition_point(|&start| start <= offset);
        let numbers = [self.skipped + line, offset - self.starts[line - 1] + 1];
        cx.location(Location::File(
            self.file,
            numbers.into_iter().map(|number| number as u32).collect(),
        ))
    }
}

/// The globals of one symbol table.
#[derive(Default)]
struct Globals {
    names: FxHashMap<Name, Symbol>,
    /// Whether the table is a module's, so that no other can hold what is missing here.
    is_complete: bool,
}

/// What attributes refer to.
#[derive(Default)]
struct Mentions {
    symbols: Vec<Name>,
    locations: bool,
}

struct Parser<'a> {
    cx: &'a Arc<Context>,
    source: &'a [u8],
    lines: Option<&'a Lines>,
    pos: usize,
    token_end: usize,
    depth: usize,
    deepest: usize,
    aliases: Arc<Aliases<'a>>,
    /// Each with how deeply it is nested.
    known_types: FxHashMap<&'a [u8], (Type, usize)>,
    mentions: Mentions,
    /// Present outside function bodies.
    outline: Option<Outline<'a>>,
    /// Present inside them.
    globals: Option<Arc<Globals>>,
    body: Body,
    scope: Scope<'a>,
    /// How many of the enclosing ops in this body are unknown, and how many are modules.
    unknown_parents: usize,
    module_parents: usize,
    /// Ops with successors, of which we cannot tell what they pass.
    opaque_branches: Vec<Op>,
    /// Whether values flow in a way that passes cannot follow.
    is_irregular: bool,
    /// Whether an alias of a location may be missing.
    skips_locations: bool,
}

/// A function's body, as a worker read it.
struct ReadBody {
    body: Body,
    mentions: Mentions,
    is_irregular: bool,
}

impl<'a> Parser<'a> {
    fn new(
        cx: &'a Arc<Context>,
        source: &'a [u8],
        lines: Option<&'a Lines>,
        aliases: Arc<Aliases<'a>>,
    ) -> Self {
        Self {
            cx,
            source,
            lines,
            pos: 0,
            token_end: 0,
            depth: 0,
            deepest: 0,
            aliases,
            known_types: FxHashMap::default(),
            mentions: Mentions::default(),
            outline: None,
            globals: None,
            body: Body::new(cx.clone(), Spelling::Mlir),
            scope: Scope::default(),
            unknown_parents: 0,
            module_parents: 0,
            opaque_branches: Vec::new(),
            is_irregular: false,
            skips_locations: false,
        }
    }

    /// Reads all but function bodies.
    fn file(&mut self, module: &mut Module, resources: &mut Resources) -> Result<()> {
        let root = self.body.append_block(Body::ROOT);
        let top = self.body.insert(Point::End(root), NewOp::new(Opcode::MODULE, Type::VOID, &[]));
        let nowhere = |lines: &Lines| Location::File(lines.file, [0, 0].into_iter().collect());
        self.body.set_location(top, self.lines.map(|lines| self.cx.location(nowhere(lines))));
        let region = self.body.add_region(top);
        let block = self.body.append_block(region);
        while !self.at_end() {
            let start = self.pos;
            if matches!(self.peek(), b'#' | b'!') {
                module.header.aliases.push(self.alias_definition()?);
            } else if self.source[start..].starts_with(b"{-#") {
                self.file_metadata(resources)?;
                module.header.verbatim.push(self.text_since(start));
            } else {
                self.op(block)?;
            }
        }
        self.check_blocks_defined()?;
        self.check_all_defined()?;
        let only = self.body.first_op(block).filter(|&op| self.body.next_op(op).is_none());
        if let Some(written) = only.filter(|&op| self.body.opcode(op) == Opcode::MODULE) {
            self.body.move_op(written, Point::End(root));
            self.body.erase(top);
        }
        Ok(())
    }

    fn define_later_locations(&self, outline: &Outline<'_>) -> Result<()> {
        for &(name, at, reserved) in &outline.later_locations {
            let Some(node) =
                self.aliases.location(self.cx, name).and_then(|md| self.cx.md_node(md))
            else {
                return fault(at, format!("no location has the alias '{}'", shown(name)));
            };
            self.cx.define_md(reserved, node.clone());
        }
        Ok(())
    }

    fn take_body(&mut self) -> ReadBody {
        // No pass will see these edges, but they have the shape of any other.
        for op in std::mem::take(&mut self.opaque_branches) {
            for edge in self.body.edges(op).to_vec() {
                for arg in self.body.block_args(self.body.target(edge)).to_vec() {
                    self.body.push_edge_arg(edge, self.cx.undef(self.body.ty(arg)));
                    self.is_irregular = true;
                }
            }
        }
        let body = std::mem::replace(&mut self.body, Body::new(self.cx.clone(), Spelling::Mlir));
        ReadBody {
            body,
            mentions: std::mem::take(&mut self.mentions),
            is_irregular: std::mem::take(&mut self.is_irregular),
        }
    }

    fn function_body(
        &mut self,
        text: &DeferredBody<'a>,
        globals: &Arc<Globals>,
    ) -> Result<ReadBody> {
        (self.globals, self.depth) = (Some(globals.clone()), text.depth);
        self.go_to(text.start);
        let lines = memchr::memchr_iter(b'\n', &self.source[text.start..text.end]).count();
        self.body.reserve(lines.min((text.end - text.start) / BYTES_PER_OP));
        let read = self.region(Body::ROOT, &text.args).and_then(|()| self.check_all_defined());
        if let Err(fault) = read {
            *self = Self::new(self.cx, self.source, self.lines, std::mem::take(&mut self.aliases));
            return Err(fault);
        }
        if self.token_end != text.end {
            return fault(
                text.start,
                "a '//' inside an attribute or a type hides a brace of this body",
            );
        }
        Ok(self.take_body())
    }
}

fn read_module(
    cx: &Arc<Context>,
    source: &[u8],
    start: usize,
    lines: Option<&Lines>,
) -> Result<Module> {
    let mut module = Module::new(cx.clone());
    let mut parser = Parser::new(cx, source, lines, Arc::default());
    parser.outline = Some(Outline::default());
    parser.go_to(start);
    let mut resources = Resources::default();
    if let Err(fault) = parser.file(&mut module, &mut resources) {
        return Err(first_fault(parser, fault));
    }
    let mut outline = parser.outline.take().unwrap_or_default();
    for definition in &mut outline.definitions {
        parser.resolve_resource(&mut definition.global, &resources);
    }
    parser.define_later_locations(&outline)?;
    let ReadBody { body: mut marks, mut mentions, .. } = parser.take_body();
    let (tables, deferred) = declare(&mut module, &mut marks, outline.definitions)?;
    let tables: FxHashMap<_, _> =
        tables.into_iter().map(|(region, table)| (region, Arc::new(table))).collect();
    let worker = || Parser::new(cx, source, lines, parser.aliases.clone());
    let bodies: Vec<_> = deferred
        .par_iter()
        .map_init(worker, |parser, (_, table, text)| parser.function_body(text, &tables[table]))
        .collect();
    for (&(symbol, ..), read) in deferred.iter().zip(bodies) {
        let read = read?;
        mentions.symbols.extend(read.mentions.symbols);
        mentions.locations |= read.mentions.locations;
        module.set_body(symbol, Some(read.body));
        if read.is_irregular {
            keep_from_passes(&mut module, symbol);
        }
    }
    module.set_outline(Some(marks));
    honour_mentions(&mut module, mentions);
    Ok(module)
}

/// A brace too many or too few shows only far from the fault. The bodies that were skipped, and
/// one that was never closed, may hold an earlier and better message.
fn first_fault(mut parser: Parser<'_>, late: Box<Diagnostic>) -> Box<Diagnostic> {
    let outline = parser.outline.take().unwrap_or_default();
    let mut texts = outline
        .definitions
        .into_iter()
        .filter_map(|definition| definition.body)
        .chain(outline.last_body);
    let globals = Arc::default();
    let mut worker = Parser::new(parser.cx, parser.source, None, parser.aliases.clone());
    // The aliases of locations may lie in the part that was not read.
    worker.skips_locations = true;
    texts.find_map(|text| worker.function_body(&text, &globals).err()).unwrap_or(late)
}

type Deferred<'a> = Vec<(Symbol, Region, DeferredBody<'a>)>;

/// Makes a symbol of each definition. Those in nested tables get a name that no other has.
fn declare<'a>(
    module: &mut Module,
    marks: &mut Body,
    definitions: Vec<Definition<'a>>,
) -> Result<(FxHashMap<Region, Globals>, Deferred<'a>)> {
    let (cx, mut tables, mut deferred) =
        (module.cx().clone(), FxHashMap::<Region, Globals>::default(), Vec::new());
    for Definition { mark, name, global, body } in definitions {
        let at = global.origin.unwrap_or(0) as usize;
        let (region, parent) = (marks.region_of(marks.block_of(mark)), marks.parent_op(mark));
        let is_top = parent.is_none_or(|parent| marks.parent_op(parent).is_none());
        let table = tables.entry(region).or_default();
        table.is_complete = parent.is_some_and(|parent| marks.opcode(parent) == Opcode::MODULE);
        // No name that was read from a bare `@name` has a space.
        let unique = if is_top {
            name
        } else {
            cx.name([cx.bytes(name), format!(" at {at}").as_bytes()].concat())
        };
        let symbol = module.symbols_mut().add(Some(unique), global);
        let Some(symbol) = symbol
            .filter(|&symbol| table.names.insert(name, symbol).is_none() || !table.is_complete)
        else {
            return fault(at, format!("'@{}' is defined twice", cx.text(name)));
        };
        let props = PropsData::Dict(cx.dict(&[NamedAttr::new(Name::SYMBOL, Attr::Symbol(symbol))]));
        marks.set_props(mark, cx.props(props));
        deferred.extend(body.map(|body| (symbol, region, body)));
    }
    Ok((tables, deferred))
}

fn keep_from_passes(module: &mut Module, symbol: Symbol) {
    let mut global = module.symbols()[symbol].clone();
    if let GlobalKind::Function(function) = &mut global.kind {
        function.attrs.function = module
            .cx()
            .dict(&[Name::NOINLINE, Name::OPTNONE].map(|key| NamedAttr::new(key, Attr::Unit)));
    }
    module.symbols_mut().set(symbol, global);
}

/// Keeps what attributes refer to from being dropped.
fn honour_mentions(module: &mut Module, mentions: Mentions) {
    if mentions.locations {
        module.header.aliases.iter_mut().for_each(|alias| alias.only_for_locations = false);
    }
    let names: FxHashSet<Name> = mentions.symbols.into_iter().collect();
    for symbol in module.symbols().all().to_vec() {
        let global = &module.symbols()[symbol];
        if matches!(module.cx().attr(global.details, Name::SYM_NAME), Some(Attr::String(name)) if names.contains(&name))
        {
            let global = lapidary_ir::Global { linkage: Linkage::External, ..global.clone() };
            module.symbols_mut().set(symbol, global);
        }
    }
}
