//! Regions, blocks and ops, and the generic syntax.

use lapidary_ir::dialects::{MlirAttr, ShapeKind, ShapedType};
use lapidary_ir::{
    Attr, Block, Body, Dict, Flags, Md, Name, NamedAttr, Op, Opcode, Region, Symbol, Symbols, Type,
    Value,
};

use super::WriteOptions;
use super::labels::{Labels, may_be_isolated};
use super::text::Text;
use super::view::{Entries, View, shown_edge_args};
use crate::syntax::{FLOAT_PREDICATES, Piece, Syntax, implied_terminator, operand_segments};

/// A place in the outline's text where a global goes.
pub(super) struct Gap {
    pub offset: usize,
    pub symbol: Symbol,
    pub indent: usize,
}

pub(super) struct OpWriter<'a> {
    pub out: Text<'a>,
    pub body: &'a Body,
    pub symbols: &'a Symbols,
    pub options: WriteOptions,
    pub labels: Labels<'a>,
    pub indent: usize,
    /// The region that defines the constants in force.
    pub home: Region,
    pub gaps: Vec<Gap>,
    /// The globals that the outline has no place for.
    pub unplaced: Vec<Symbol>,
}

/// What the syntax of an op has said of its region already.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Header {
    Nothing,
    /// That it has a block, and that block's arguments.
    Block,
}

impl<'a> OpWriter<'a> {
    pub fn new(
        out: Text<'a>,
        body: &'a Body,
        symbols: &'a Symbols,
        options: WriteOptions,
        is_outline: bool,
    ) -> Self {
        let (labels, gaps, unplaced) = (Labels::new(body, is_outline), Vec::new(), Vec::new());
        Self { out, body, symbols, options, labels, indent: 0, home: Body::ROOT, gaps, unplaced }
    }

    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Text<'a> {
        self.labels.value(value, self.home, &mut self.out);
        &mut self.out
    }

    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Text<'a> {
        self.out.list(values, |out, &value| {
            self.labels.value(value, self.home, out);
            out
        })
    }

    pub fn types_of(&mut self, values: &[Value]) -> &mut Text<'a> {
        self.out.types(values.iter().map(|&value| self.body.ty(value)))
    }

    #[inline]
    pub fn start_line(&mut self) {
        self.out.bytes.resize(self.out.bytes.len() + 2 * self.indent, b' ');
    }

    #[inline]
    pub fn location(&mut self, location: Option<Md>) {
        match location {
            _ if !self.options.debug_info => {}
            Some(location) => _ = self.out.put(" loc(").location(location).put(")"),
            None => _ = self.out.put(" loc(unknown)"),
        }
    }

    pub fn region(&mut self, region: Region, header: Header) {
        let (body, outer_home) = (self.body, self.home);
        let parent = body.region_parent(region);
        if parent.is_some_and(|parent| may_be_isolated(body, parent)) {
            self.home = region;
        }
        self.out.put("{\n");
        for block in body.blocks(region) {
            let is_entry = body.is_entry(block);
            let needs_label = !body.block_args(block).is_empty() || body.first_op(block).is_none();
            if !is_entry || (header == Header::Nothing && needs_label) {
                self.block_label(block);
            }
            self.indent += 1;
            if is_entry && self.home == region {
                self.define_constants(region);
            }
            for op in body.ops(block) {
                if !(header == Header::Block
                    && body.next_op(op).is_none()
                    && self.is_implied(op, parent))
                {
                    self.op(op);
                }
            }
            if !self.unplaced.is_empty()
                && parent.is_some_and(|parent| body.parent_op(parent).is_none())
            {
                std::mem::take(&mut self.unplaced)
                    .into_iter()
                    .for_each(|symbol| self.leave_gap(symbol));
            }
            self.indent -= 1;
        }
        self.start_line();
        self.out.put("}");
        self.home = outer_home;
    }

    fn is_implied(&self, end: Op, parent: Option<Op>) -> bool {
        let body = self.body;
        let is_empty =
            |&region: &Region| body.blocks(region).all(|block| body.first_op(block).is_none());
        parent.is_some_and(|parent| {
            implied_terminator(body.opcode(parent)) == Some(body.opcode(end))
                && body.operands(end).is_empty()
                && body.notes(end) == Dict::EMPTY
                && body.regions(end).iter().all(is_empty)
                && (!self.options.debug_info || body.location(end) == body.location(parent))
        })
    }

    fn block_label(&mut self, block: Block) {
        self.start_line();
        self.labels.block(block, &mut self.out);
        for (index, &arg) in self.body.block_args(block).iter().enumerate() {
            self.out.put(if index == 0 { "(" } else { ", " });
            let ty = self.body.ty(arg);
            self.value(arg).put(": ").ty(ty);
            self.location(self.body.arg_info(arg).location);
        }
        self.out.put(if self.body.block_args(block).is_empty() { ":\n" } else { "):\n" });
    }

    fn define_constants(&mut self, region: Region) {
        for constant in self.labels.take_constants(region) {
            self.start_line();
            self.value(constant).put(" = ");
            self.view(View::of_constant(self.body, constant), None);
            self.location(None);
            self.out.put("\n");
        }
    }

    fn leave_gap(&mut self, symbol: Symbol) {
        if !self.symbols.is_removed(symbol) {
            self.gaps.push(Gap { offset: self.out.bytes.len(), symbol, indent: self.indent });
        }
    }

    pub fn op(&mut self, op: Op) {
        let body = self.body;
        if body.opcode(op) == Opcode::DEFINITION
            && let Some(Attr::Symbol(symbol)) = body.property(op, Name::SYMBOL)
        {
            return self.leave_gap(symbol);
        }
        self.start_line();
        self.labels.results(op, &mut self.out);
        self.view(View::of(body, self.symbols, op), Some(op));
        self.location(body.location(op));
        self.out.put("\n");
    }

    /// Writes an op from its name on: in its custom syntax, if that can say all there is to say.
    #[inline]
    fn view(&mut self, view: Option<View<'a>>, op: Option<Op>) {
        let Some(view) = &view else {
            self.out.unspellable();
            return;
        };
        let (start, gaps) = (self.out.bytes.len(), self.gaps.len());
        if let Some(syntax) = view.syntax.filter(|_| !self.options.generic) {
            if self.custom(syntax, view, op).is_some() {
                return;
            }
            self.out.truncate(start);
            self.gaps.truncate(gaps);
        }
        self.generic(view, op);
    }

    fn generic(&mut self, view: &View<'a>, op: Option<Op>) {
        let (body, cx) = (self.body, self.body.cx());
        let (edges, regions) =
            op.map_or((&[][..], &[][..]), |op| (body.edges(op), body.regions(op)));
        let mut inputs = smallvec::SmallVec::<[Value; 8]>::from_slice(view.operands);
        inputs.extend(edges.iter().flat_map(|&edge| shown_edge_args(body, edge)).copied());
        self.out.string(view.name).put("(");
        self.values(&inputs).put(")");
        if !edges.is_empty() {
            self.out.put("[").list(edges, |out, &edge| {
                self.labels.block(body.target(edge), out);
                out
            });
            self.out.put("]");
        }
        let (mut props, mut attrs) = (view.props.clone(), Entries::new());
        if let Some((syntax, op)) = view.syntax.zip(op) {
            self.derived_props(syntax, op, &mut props);
            props.sort_by_key(|entry| cx.bytes(entry.key));
            if syntax.has(Piece::NoAttrs) {
                std::mem::swap(&mut props, &mut attrs);
            }
        }
        match *props {
            [] => {}
            [NamedAttr { key: Name::EMPTY, value, .. }] => {
                _ = self.out.put(" <").attr(value).put(">")
            }
            _ => _ = self.out.put(" <").dict(&props).put(">"),
        }
        for (index, &region) in regions.iter().enumerate() {
            self.out.put(if index == 0 { " (" } else { ", " });
            self.region(region, Header::Nothing);
        }
        self.out.put(if regions.is_empty() { "" } else { ")" });
        if !attrs.is_empty() || !view.attrs.is_empty() {
            self.out.put(" ").dict(attrs.iter().chain(view.attrs));
        }
        self.out.put(" : ").signature(inputs.iter().map(|&input| body.ty(input)), &view.results);
    }

    pub fn flags_entry(&self, syntax: &Syntax, flags: Flags) -> Option<NamedAttr> {
        let (cx, set) = (self.body.cx(), syntax.flag_set?);
        let mut text = b"#arith.".to_vec();
        set.spell(flags, &mut text);
        let entry = NamedAttr::new(set.key, cx.mlir_attr(MlirAttr::Opaque(cx.name(text), None)));
        (!set.optional || set.is_stated(flags)).then_some(entry)
    }

    /// The properties that the IR holds in another form.
    fn derived_props(&self, syntax: &Syntax, op: Op, props: &mut Entries) {
        let (body, cx, flags) = (self.body, self.body.cx(), self.body.flags(op));
        let sizes = |sizes: &mut dyn Iterator<Item = usize>| {
            cx.mlir_attr(MlirAttr::Ints(Type::I32, sizes.map(|size| size as i64).collect()))
        };
        props.extend(self.flags_entry(syntax, flags));
        let mut add = |key, value| props.push(NamedAttr::new(key, value));
        if let Some(segments) = operand_segments(body, op) {
            add(Name::OPERAND_SEGMENT_SIZES, sizes(&mut segments.into_iter()));
        }
        if syntax.has(Piece::Exact) && flags.contains(Flags::EXACT) {
            add(Name::IS_EXACT, Attr::Unit);
        }
        let number = |number: usize| Attr::Const(cx.uint(Type::I64, number as u64));
        match syntax.opcode {
            Opcode::ICMP => add(Name::PREDICATE, number(flags.int_predicate() as usize)),
            Opcode::FCMP => {
                let name = flags.float_predicate().name();
                add(
                    Name::PREDICATE,
                    number(FLOAT_PREDICATES.iter().take_while(|&&other| other != name).count()),
                );
            }
            Opcode::SWITCH => {
                let mut passed =
                    body.edges(op).iter().skip(1).map(|&edge| body.edge_args(edge).len());
                add(Name::CASE_OPERAND_SEGMENTS, sizes(&mut passed));
                if let [selector, cases @ ..] = body.operands(op)
                    && !cases.is_empty()
                {
                    let kind = if flags.contains(Flags::AS_WRITTEN) {
                        ShapeKind::Tensor
                    } else {
                        ShapeKind::Vector
                    };
                    let ty = cx.shaped_type(ShapedType::new(
                        kind,
                        &[cases.len() as i64],
                        body.ty(*selector),
                    ));
                    add(Name::CASE_VALUES, Attr::Const(cx.aggregate(ty, cases)));
                }
            }
            _ => {}
        }
    }
}
