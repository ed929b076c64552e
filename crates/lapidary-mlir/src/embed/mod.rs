//! Any module as a module of MLIR's: every global, op and metadata node becomes an unknown op of
//! the dialect `lapidary`, whose properties hold the rest.

mod bodies;
mod codec;

use std::sync::Arc;

use lapidary_ir::dialects::{Alias, SHARED_OPS};
use lapidary_ir::{
    Attr, Block, Body, Context, DataLayout, Diagnostic, Global, GlobalKind, MAX_NESTING, Md,
    MdNode, Module, ModuleHeader, Name, NamedAttr, NewOp, Op, Opcode, Point, Spelling, StructType,
    Type, TypeData,
};
use rustc_hash::FxHashMap;

use self::bodies::{BlockParts, cargo, carried, embed_body, extract_body};
use self::codec::{Decoder, Encoder, Part, attr_to_variant, structures, variant_to_attr};

pub(crate) const PREFIX: &str = "lapidary.";

/// The attribute that marks a module as one of these.
const DATA_LAYOUT: &str = "lapidary.data_layout";

/// How its value starts where a triple stands for the layout.
const IMPLIED_BY: &str = "as on ";

/// MLIR names no target. This one aligns numbers naturally, as the other 64-bit targets do.
const USUAL_TARGET: &str = "x86_64";

struct Header {
    source_filename: Option<Name>,
    triple: Option<Name>,
    assembly: Vec<Name>,
    named_types: Vec<(Type, Option<StructType>)>,
    comdats: Vec<(Name, Name)>,
    named_metadata: Vec<(Name, Vec<Md>)>,
    verbatim: Vec<Name>,
}

/// A global, or without one, the outline. Its body is the op's region.
struct Holder {
    name: Option<Name>,
    global: Option<Global>,
    spelling: Option<Spelling>,
    blocks: Vec<BlockParts>,
}

struct Node {
    number: u32,
    node: Option<MdNode>,
}

structures! {
    Header { source_filename triple assembly named_types comdats named_metadata verbatim }
    Holder { name global spelling blocks }
    Node { number node }
}

/// Whether an op belongs to a dialect that a user has registered.
pub(crate) fn is_users(opcode: Opcode) -> bool {
    let is_shared = SHARED_OPS.iter().any(|shared| shared.0 == opcode);
    !is_shared && Spelling::Llvm.can_spell(opcode) && Spelling::Mlir.can_spell(opcode)
}

/// The kind and parameters of a type that MLIR lacks.
pub(crate) fn type_parts(cx: &Context, ty: Type) -> (Name, Vec<Attr>) {
    let encoded = cx.type_data(ty).encode(&mut Encoder::new(cx));
    let (kind, params) = attr_to_variant(cx, encoded).unwrap_or_default();
    (cx.name(kind), params.to_vec())
}

/// The reverse, for a type whose text has `len` bytes.
pub(crate) fn type_from_parts(
    cx: &Context,
    kind: &[u8],
    params: &[Attr],
    len: usize,
) -> Option<Type> {
    let encoded = variant_to_attr(cx, str::from_utf8(kind).ok()?, params);
    let data = TypeData::decode(encoded, &Decoder::new(cx, len))?;
    (!matches!(data, TypeData::Int(_) | TypeData::Vector { len: 0, .. }))
        .then(|| cx.intern_type(data))
}

/// The layout that the text states. A context needs it before anything is read.
pub(crate) fn data_layout(source: &[u8]) -> DataLayout {
    let lead = format!("{DATA_LAYOUT} = \"");
    let text = memchr::memmem::find(source, lead.as_bytes())
        .and_then(|at| source[at + lead.len()..].split(|&byte| byte == b'"').next());
    text.and_then(parse_layout).unwrap_or_else(|| DataLayout::implied_by(USUAL_TARGET))
}

fn parse_layout(text: &[u8]) -> Option<DataLayout> {
    let text = str::from_utf8(text).ok()?;
    let implied = text.strip_prefix(IMPLIED_BY).map(DataLayout::implied_by);
    implied.or_else(|| DataLayout::parse(text).ok())
}

fn layout_text(module: &Module) -> String {
    let (cx, layout) = (module.cx(), module.cx().data_layout());
    let mut triple =
        module.header.triple.map_or(USUAL_TARGET.into(), |it| cx.text(it).into_owned());
    triple.retain(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if DataLayout::implied_by(&triple) == *layout {
        format!("{IMPLIED_BY}{triple}")
    } else {
        layout.as_str().to_owned()
    }
}

/// The outline of a module without anything in it, with the module op and its block.
pub(crate) fn empty_outline(cx: &Arc<Context>) -> (Body, Op, Block) {
    let mut outline = Body::new(cx.clone(), Spelling::Mlir);
    let root = outline.append_block(Body::ROOT);
    let top = outline.insert(Point::End(root), NewOp::new(Opcode::MODULE, Type::VOID, &[]));
    let region = outline.add_region(top);
    let block = outline.append_block(region);
    (outline, top, block)
}

pub(crate) fn embed(module: &Module) -> Module {
    let (cx, symbols) = (module.cx(), module.symbols());
    let (mut carrier, top, block) = empty_outline(cx);
    let layout = Attr::String(cx.name(layout_text(module)));
    carrier.set_notes(top, cx.dict(&[NamedAttr::new(cx.name(DATA_LAYOUT), layout)]));
    let mut to = Encoder::new(cx);
    to.symbols = symbols.all().iter().copied().zip(0..).collect();
    let append = |carrier: &mut Body| {
        carrier.insert(Point::End(block), NewOp::new(Opcode::UNKNOWN, Type::VOID, &[]))
    };
    let ModuleHeader {
        source_filename,
        triple,
        assembly,
        named_types,
        comdats,
        named_metadata,
        verbatim,
        aliases,
        annexes: _,
    } = module.header.clone();
    let named_types = named_types.into_iter().map(|ty| (ty, cx.struct_type(ty).cloned())).collect();
    let header = Header {
        source_filename,
        triple,
        assembly,
        named_types,
        comdats,
        named_metadata,
        verbatim,
    };
    let op = append(&mut carrier);
    carrier.set_props(op, carried(&mut to, "header", &header));
    let globals = symbols.all().iter().map(|&symbol| (Some(symbol), module.body(symbol)));
    for (symbol, body) in globals.chain(module.outline().map(|outline| (None, Some(outline)))) {
        let op = append(&mut carrier);
        let blocks = body.map(|body| {
            let region = carrier.add_region(op);
            embed_body(body, &mut carrier, region, &mut to)
        });
        let holder = Holder {
            name: symbol.and_then(|symbol| symbols.name(symbol)),
            global: symbol.map(|symbol| Global { origin: None, ..symbols[symbol].clone() }),
            spelling: body.map(Body::spelling),
            blocks: blocks.unwrap_or_default(),
        };
        carrier.set_props(
            op,
            carried(&mut to, if symbol.is_some() { "global" } else { "outline" }, &holder),
        );
    }
    let mut number = 0;
    while let Some(&md) = to.nodes.get(number as usize) {
        let op = append(&mut carrier);
        carrier.set_props(
            op,
            carried(&mut to, "metadata", &Node { number, node: cx.md_node(md).cloned() }),
        );
        number += 1;
    }
    let mut embedded = Module::new(cx.clone());
    embedded.header.aliases =
        aliases.into_iter().map(|alias| Alias { only_for_locations: false, ..alias }).collect();
    embedded.set_outline(Some(carrier));
    embedded
}

/// The module that `read` carries, or else `read` itself. Its text has `len` bytes.
pub(crate) fn extract(read: Module, len: usize) -> Result<Module, Diagnostic> {
    let cx = read.cx();
    let top = |carrier: &Body| carrier.first_op(carrier.entry_of(Body::ROOT)?);
    let Some((carrier, top)) = read.outline().and_then(|carrier| Some((carrier, top(carrier)?)))
    else {
        return Ok(read);
    };
    let Some(layout) = cx.attr(carrier.notes(top), cx.name(DATA_LAYOUT)) else { return Ok(read) };
    let mut module = Module::new(cx.clone());
    module.header.aliases.clone_from(&read.header.aliases);
    let is_in_force = |text| parse_layout(cx.bytes(text)).as_ref() == Some(cx.data_layout());
    let extracted = match (carrier.region_entry(top, 0), layout) {
        (Some(block), Attr::String(text)) if is_in_force(text) => {
            extract_into(&mut module, carrier, block, len)
        }
        _ => Err(top),
    };
    extracted.map(|()| module).map_err(|op| {
        Diagnostic::new(carrier.origin(op), "this op is malformed for the dialect 'lapidary'")
    })
}

fn extract_into(module: &mut Module, carrier: &Body, block: Block, len: usize) -> Result<(), Op> {
    let cx = module.cx().clone();
    let mut from = Decoder::new(&cx, len);
    let ops: Vec<_> = carrier
        .ops(block)
        .map(|op| cargo(carrier, op).map(|cargo| (op, cargo)).ok_or(op))
        .collect::<Result<_, _>>()?;
    for &(op, (kind, parts)) in &ops {
        match (kind, parts) {
            (b"metadata", _) => from.nodes.push(cx.reserve_md()),
            (b"global", Attr::Dict(parts)) => {
                let name = cx.attr(parts, Name::NAME).and_then(|name| Name::decode(name, &from));
                let stand_in = Global::new(GlobalKind::Variable(Default::default()), Type::I8);
                from.symbols.push(module.symbols_mut().add(name, stand_in).ok_or(op)?);
            }
            _ => {}
        }
    }
    let (mut symbols, mut has_header) = (from.symbols.iter(), false);
    for (op, (kind, parts)) in ops {
        match kind {
            // A second one could deepen the structures that the first has measured.
            b"header" if std::mem::replace(&mut has_header, true) => return Err(op),
            b"header" => Header::decode(parts, &from)
                .and_then(|header| restore_header(module, header))
                .ok_or(op)?,
            b"metadata" => {
                let Some(Node { number, node: Some(node) }) = Node::decode(parts, &from) else {
                    return Err(op);
                };
                from.nodes.get(number as usize).filter(|&&md| cx.define_md(md, node)).ok_or(op)?;
            }
            b"global" | b"outline" => {
                let holder = Holder::decode(parts, &from).ok_or(op)?;
                let mut body = holder.spelling.map(|spelling| Body::new(cx.clone(), spelling));
                if let Some(body) = &mut body {
                    extract_body(
                        carrier,
                        *carrier.regions(op).first().ok_or(op)?,
                        &holder.blocks,
                        body,
                        &from,
                    )?;
                }
                if kind == b"outline" {
                    module.set_outline(body);
                    continue;
                }
                let (&symbol, global) = symbols.next().zip(holder.global).ok_or(op)?;
                module.symbols_mut().set(symbol, Global { origin: carrier.origin(op), ..global });
                module.set_body(symbol, body);
            }
            _ => return Err(op),
        }
    }
    Ok(())
}

fn restore_header(module: &mut Module, header: Header) -> Option<()> {
    let (cx, mut depths) = (module.cx().clone(), FxHashMap::default());
    let named_types: Vec<_> = header.named_types.iter().map(|named| named.0).collect();
    for (ty, members) in header.named_types {
        let is_named = matches!(cx.type_data(ty), TypeData::Named { .. });
        (is_named && members.is_none_or(|members| cx.define_struct(ty, members))).then_some(())?;
    }
    named_types.iter().try_for_each(|&ty| depth(&cx, ty, MAX_NESTING, &mut depths).map(drop))?;
    let Header { source_filename, triple, assembly, comdats, named_metadata, verbatim, .. } =
        header;
    let aliases = std::mem::take(&mut module.header.aliases);
    module.header = ModuleHeader {
        annexes: Vec::new(),
        source_filename,
        triple,
        assembly,
        named_types,
        comdats,
        named_metadata,
        verbatim,
        aliases,
    };
    Some(())
}

/// How deeply a type nests, unless that is more than `limit`, as when it contains itself.
fn depth(
    cx: &Context,
    ty: Type,
    limit: usize,
    known: &mut FxHashMap<Type, usize>,
) -> Option<usize> {
    if let Some(&depth) = known.get(&ty) {
        return (depth <= limit).then_some(depth);
    }
    let members = match cx.type_data(ty) {
        TypeData::Array { element, .. } | TypeData::Vector { element, .. } => {
            std::slice::from_ref(element)
        }
        _ => cx.struct_type(ty).map_or(&[][..], |members| &members.fields),
    };
    let deeper = |deepest: usize, &member| {
        Some(deepest.max(1 + depth(cx, member, limit.checked_sub(1)?, known)?))
    };
    let found = members.iter().try_fold(0, deeper)?;
    known.insert(ty, found);
    Some(found)
}
