//! The reader.
//!
//! The input is [split](split) into items, which are read kind by kind, so that no name is used
//! before it is known: types, attribute groups, the heads of globals, and then in parallel the
//! metadata, initializers and bodies. An error does not stop the other items, so the one that is
//! reported is the first in the file whatever the schedule.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod debug_records;
mod foreign;
mod globals;
mod header;
mod instructions;
mod metadata;
mod numbers;
mod parser;
mod schema;
mod split;
mod types;

use std::sync::Arc;

use lapidary_ir::{
    Attr, Block, Context, Diagnostic, Function, Global, GlobalKind, Module, Name, NamedAttr,
    Registry, Symbol, Type,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::attributes::Place;
use self::body::ParsedBody;
use self::constants::block_label;
use self::cursor::{Cursor, Id, Parsed, fail};
use self::globals::Head;
use self::header::Target;
use self::parser::{Findings, IdMap, Parser, Scope};
use self::split::{Item, Kind};
use self::types::{Depths, named_type};
use crate::spelling::UNDECLARED;

/// Reads a module. It is not verified, but each op and global knows its offset in `source`.
pub fn read(source: &[u8], registry: Arc<Registry>) -> Result<Module, Diagnostic> {
    if u32::try_from(source.len()).is_err() {
        return Err(Diagnostic::new(None, "the input is larger than the limit of 4 GiB"));
    }
    read_module(source, registry).map_err(|error| {
        let start = Cursor::at_start(source);
        let is_at_start = error.origin.is_some_and(|at| at as usize <= start.pos + "module ".len());
        let foreign = is_at_start.then(|| foreign::recognize(start)).flatten();
        foreign
            .or_else(|| foreign::stray_character(source, error.origin? as usize))
            .unwrap_or(*error)
    })
}

fn read_module(source: &[u8], registry: Arc<Registry>) -> Parsed<Module> {
    let items = split::split(source);
    let (mut findings, mut target) = (Findings::default(), Target::default());
    for item in items.of(Kind::Target) {
        findings.check(target.parse(item.cursor(source)));
    }
    let cx = Context::new(registry, target.layout());
    let mut module = Module::new(cx.clone());
    module.header.triple = target.triple.map(|triple| cx.name(triple));
    let mut reader =
        Reader { shared: Shared { source, cx, scope: Scope::default() }, module, findings };

    reader.reserve_nodes(items.of(Kind::Node));
    reader.types(items.of(Kind::Type))?;
    reader.attribute_groups(items.of(Kind::AttributeGroup));
    reader.comdats(items.of(Kind::Comdat));
    let heads = reader.declare(items.of(Kind::Global));
    reader.header(items.of(Kind::Other));
    let (nodes, mut globals) = rayon::join(
        || reader.shared.nodes(items.of(Kind::Node)),
        || {
            heads
                .par_iter()
                .with_max_len(16)
                .map(|head| reader.shared.global(&head.1))
                .collect::<Vec<_>>()
        },
    );
    reader.findings.merge(nodes);
    reader.declare_intrinsics(&heads, &mut globals);
    reader.define(&heads, globals);
    reader.findings.verdict()?;

    let mut module = reader.module;
    let interposition = header::has_flag(&module, "SemanticInterposition");
    module.symbols_mut().set_semantic_interposition(interposition);
    Ok(module)
}

/// What the threads read.
struct Shared<'a> {
    source: &'a [u8],
    cx: Arc<Context>,
    scope: Scope<'a>,
}

/// A global in full, unless it has an error, and what was found on the way.
type ParsedGlobal = (Option<Box<(Global, Option<ParsedBody>)>>, Findings);

impl<'a> Shared<'a> {
    /// Runs `parse` at `cursor`, and notes any error.
    fn parse_from<T>(
        &self,
        cursor: Cursor<'a>,
        findings: &mut Findings,
        parse: impl FnOnce(&mut Parser<'a, '_>) -> Parsed<T>,
    ) -> Option<T> {
        let parsed =
            parse(&mut Parser { cursor, cx: &self.cx, scope: &self.scope, findings, depth: 0 });
        findings.check(parsed)
    }

    /// Runs `parse`, which must use up the item.
    fn parse<T>(
        &self,
        item: Item,
        findings: &mut Findings,
        parse: impl FnOnce(&mut Parser<'a, '_>) -> Parsed<T>,
    ) -> Option<T> {
        self.parse_from(item.cursor(self.source), findings, |parser| {
            let parsed = parse(parser)?;
            parser.expect_end().map(|()| parsed)
        })
    }

    fn nodes(&self, items: &[Item]) -> Findings {
        let define = |mut findings: Findings, &item: &Item| {
            self.parse(item, &mut findings, |parser| {
                let id = parser.id()?;
                parser.expect(b'=')?;
                let node = parser.node_definition()?;
                Ok(self.scope.nodes.get(&id).map(|md| self.cx.define_md(md, node)))
            });
            findings
        };
        let findings = items.par_iter().with_max_len(4096).fold(Findings::default, define);
        findings.reduce(Findings::default, |mut first, second| {
            first.merge(second);
            first
        })
    }

    fn global(&self, head: &Head<'a>) -> ParsedGlobal {
        let mut findings = Findings::default();
        let parsed = self.parse_from(head.tail, &mut findings, |parser| {
            let global = parser.global_tail(head)?;
            let has_body = head.defined && global.as_function().is_some();
            let body = has_body.then(|| body::parse(parser, &self.cx, head)).transpose()?;
            parser.expect_end().map(|()| Box::new((global, body)))
        });
        (parsed, findings)
    }
}

struct Reader<'a> {
    shared: Shared<'a>,
    module: Module,
    findings: Findings,
}

impl<'a> Reader<'a> {
    fn redefined(&mut self, at: usize, name: String) {
        self.findings.check::<()>(fail(at, format!("'{name}' is already defined")));
    }

    fn reserve_nodes(&mut self, items: &[Item]) {
        let mut nodes = IdMap::with_dense(2 * items.len());
        for item in items {
            let mut cursor = item.cursor(self.shared.source);
            let at = cursor.pos;
            let Some(id) = self.findings.check(cursor.id()) else { continue };
            if nodes.insert(id.clone(), self.shared.cx.reserve_md()).is_some() {
                self.redefined(at, format!("!{id}"));
            }
        }
        self.shared.scope.nodes = nodes;
    }

    /// Fails at once on a type that nests too deeply, since nothing may recurse over that.
    fn types(&mut self, items: &[Item]) -> Parsed<()> {
        let cx = self.shared.cx.clone();
        let mut definitions = Vec::new();
        for item in items {
            let mut cursor = item.cursor(self.shared.source);
            let at = cursor.pos;
            let head = cursor.id().and_then(|id| {
                cursor.expect(b'=')?;
                cursor.expect_word("type").map(|()| id)
            });
            let Some(id) = self.findings.check(head) else { continue };
            let ty = named_type(&cx, &id);
            match self.shared.scope.types.insert(id.clone(), (ty, 0)) {
                Some(_) => self.redefined(at, format!("%{id}")),
                None => definitions.push((id, ty, at, cursor)),
            }
        }
        for (id, ty, _, cursor) in &mut definitions {
            let named = *ty;
            let parsed = self.shared.parse_from(*cursor, &mut self.findings, |parser| {
                let defined = match parser.struct_members()? {
                    Some(members) => {
                        cx.define_struct(named, members);
                        named
                    }
                    None if parser.eat_word("opaque") => named,
                    None => parser.any_type()?,
                };
                parser.expect_end().map(|()| defined)
            });
            *ty = parsed.unwrap_or(named);
            if *ty == named {
                self.module.header.named_types.push(named);
            }
            self.shared.scope.types.insert(id.clone(), (*ty, 0));
        }
        let mut depths = Depths::default();
        for (id, ty, at, _) in &definitions {
            let Some(depth) = self.findings.check(depths.measure(&cx, *ty, *at)) else {
                return self.findings.verdict();
            };
            self.shared.scope.types.insert(id.clone(), (*ty, depth));
        }
        for (id, ty, at, _) in definitions {
            let named = named_type(&cx, &id);
            if named != ty && depths.has_met(named) {
                self.findings
                    .check::<()>(fail(at, "only a structure can be used before its definition"));
            }
        }
        Ok(())
    }

    fn attribute_groups(&mut self, items: &[Item]) {
        for &item in items {
            let group = self.shared.parse(item, &mut self.findings, |parser| {
                parser.expect_word("attributes")?;
                let id = parser.expect_id(b'#', "the group's number, such as '#0'")?;
                parser.expect(b'=')?;
                parser.expect(b'{')?;
                let attrs = parser.attributes(Place::Group)?;
                if !parser.eat(b'}') {
                    return parser.expected("an attribute of a function, or '}'");
                }
                Ok((id, attrs))
            });
            if let Some((id, attrs)) = group {
                self.shared.scope.attribute_groups.insert(id, attrs);
            }
        }
    }

    fn comdats(&mut self, items: &[Item]) {
        for &item in items {
            let parsed = self.shared.parse(item, &mut self.findings, |p| p.comdat_definition());
            let Some((name, kind)) = parsed else { continue };
            self.module.header.comdats.push((name, kind));
            if !self.shared.scope.comdats.insert(name) {
                let at = item.cursor(self.shared.source).pos;
                self.redefined(at, format!("${}", self.shared.cx.text(name)));
            }
        }
    }

    fn header(&mut self, items: &[Item]) {
        let (header, mut positions) = (&mut self.module.header, FxHashMap::default());
        for &item in items {
            self.shared.parse(item, &mut self.findings, |p| p.header_item(header, &mut positions));
        }
    }

    /// Reads the head of each global and gives it a symbol.
    fn declare(&mut self, items: &[Item]) -> Vec<(Symbol, Head<'a>)> {
        let shared = &self.shared;
        let parse = |item: &Item| {
            let mut findings = Findings::default();
            let cursor = item.cursor(shared.source);
            (shared.parse_from(cursor, &mut findings, |parser| parser.global_head()), findings)
        };
        let parsed: Vec<_> = items.par_iter().with_min_len(64).map(parse).collect();
        let (mut heads, mut next_number) = (Vec::with_capacity(items.len()), 0);
        for (head, findings) in parsed {
            self.findings.merge(findings);
            let Some(head) = head else { continue };
            let (id, name) = match &head.id {
                Id::Name(name) if name.is_empty() => (Id::Number(next_number), None),
                Id::Name(name) => (head.id.clone(), Some(self.shared.cx.name(name))),
                Id::Number(_) => (head.id.clone(), None),
            };
            if let Id::Number(number) = id {
                next_number = number.saturating_add(1);
            }
            let is_new = self.shared.scope.globals.get(&id).is_none();
            let symbols = self.module.symbols_mut();
            match symbols.add(name, head.global.clone()).filter(|_| is_new) {
                Some(symbol) => {
                    self.shared.scope.globals.insert(id, symbols.address(symbol));
                    heads.push((symbol, head));
                }
                None => self.redefined(head.global.origin.unwrap_or(0) as usize, format!("@{id}")),
            }
        }
        heads
    }

    /// Declares the intrinsics that were called without a declaration, and reads their callers again.
    fn declare_intrinsics(&mut self, heads: &[(Symbol, Head<'a>)], globals: &mut [ParsedGlobal]) {
        for &(name, signature, at) in globals.iter().flat_map(|global| &global.1.undeclared) {
            if !self.shared.scope.undeclared.contains_key(&(name, signature)) {
                self.declare_intrinsic(name, signature, at);
            }
        }
        if !self.shared.scope.undeclared.is_empty() {
            let callers =
                globals.par_iter_mut().zip(heads).filter(|pair| !pair.0.1.undeclared.is_empty());
            callers.for_each(|(global, (_, head))| *global = self.shared.global(head));
        }
    }

    fn declare_intrinsic(&mut self, name: Name, signature: Type, at: usize) {
        let (cx, symbols) = (&self.shared.cx, self.module.symbols_mut());
        let mut global = Global::new(GlobalKind::Function(Function::default()), signature);
        global.details = cx.dict(&[NamedAttr::new(cx.name(UNDECLARED), Attr::String(name))]);
        (global.origin, global.address_space) = (Some(at as u32), cx.data_layout().program_space);
        // One name may stand for several overloads. The others get a suffix that reads as a type.
        let mut unique = name;
        while symbols.lookup(unique).is_some() {
            unique = cx.name([cx.bytes(unique), format!(".v0i{at}").as_bytes()].concat());
        }
        let address = symbols.add(Some(unique), global).map(|symbol| symbols.address(symbol));
        self.shared.scope.undeclared.extend(address.map(|address| ((name, signature), address)));
    }

    /// Moves the parsed globals into the module, and labels the blocks whose address is taken.
    fn define(&mut self, heads: &[(Symbol, Head<'a>)], globals: Vec<ParsedGlobal>) {
        let mut numbered_blocks = FxHashMap::default();
        for (&(symbol, _), (parsed, findings)) in heads.iter().zip(globals) {
            self.findings.merge(findings);
            let Some((global, body)) = parsed.map(|parsed| *parsed) else { continue };
            self.module.symbols_mut().set(symbol, global);
            if let Some(parsed) = body {
                self.module.set_body(symbol, Some(parsed.body));
                numbered_blocks.insert(symbol, parsed.numbered_blocks);
            }
        }
        let cx = &self.shared.cx;
        let mut labels: FxHashMap<(Symbol, Name), Block> = FxHashMap::default();
        for (symbol, label, at) in std::mem::take(&mut self.findings.block_addresses) {
            let labelled = self.module.body_mut(symbol).and_then(|(body, _)| {
                if let Some(numbered) = numbered_blocks.remove(&symbol) {
                    let numbered =
                        numbered.into_iter().map(|(n, b)| (block_label(cx, &Id::Number(n)), b));
                    let named = body
                        .all_blocks()
                        .into_iter()
                        .filter_map(|b| Some((body.block_name(b)?, b)));
                    labels.extend(
                        numbered.chain(named).map(|(label, block)| ((symbol, label), block)),
                    );
                }
                labels.get(&(symbol, label)).map(|&block| body.set_label(block, label))
            });
            if labelled.is_none() {
                let function = self.module.symbols().display_name(symbol);
                self.findings.note_undefined(at, format!("'@{function}' has no such block"));
            }
        }
    }
}
