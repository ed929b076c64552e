//! An op in MLIR's terms: its name, the operands that are written, and its properties.

use lapidary_ir::dialects::MlirAttr;
use lapidary_ir::{
    Attr, Body, Constant, Edge, Flags, Name, NamedAttr, Op, Opcode, PropsData, Symbol, Symbols,
    Type, Value,
};
use smallvec::SmallVec;

use crate::embed;
use crate::syntax::{SYNTAXES, Syntax};

pub(super) type Entries = SmallVec<[NamedAttr; 4]>;

pub(super) struct View<'a> {
    pub name: &'a [u8],
    pub syntax: Option<&'static Syntax>,
    pub operands: &'a [Value],
    pub results: SmallVec<[Type; 4]>,
    pub flags: Flags,
    pub props: Entries,
    pub attrs: &'a [NamedAttr],
}

/// The operands that are written as such, and not as properties.
#[inline]
pub(super) fn shown_operands(body: &Body, op: Op) -> &[Value] {
    let operands = body.operands(op);
    match (body.opcode(op), operands) {
        (Opcode::CONSTANT, _) => &[],
        (Opcode::SWITCH, [_, ..]) => &operands[..1],
        (Opcode::CALL | Opcode::FUNC_CONSTANT | Opcode::MEMREF_GET_GLOBAL, [first, rest @ ..])
            if body.cx().as_symbol(*first).is_some() =>
        {
            rest
        }
        _ => operands,
    }
}

/// What an edge passes, if its op is one that says so.
pub(super) fn shown_edge_args(body: &Body, edge: Edge) -> &[Value] {
    match body.opcode(body.edge_op(edge)) {
        Opcode::JUMP | Opcode::BR | Opcode::SWITCH => body.edge_args(edge),
        _ => &[],
    }
}

/// The name of a global within its own symbol table.
pub(super) fn local_name(symbols: &Symbols, symbol: Symbol) -> Option<Name> {
    let (cx, unique) = (symbols.cx(), symbols.name(symbol)?);
    let is_nested = |name| {
        cx.bytes(unique).strip_prefix(cx.bytes(name)).is_some_and(|rest| rest.starts_with(b" at "))
    };
    match cx.attr(symbols[symbol].details, Name::SYM_NAME) {
        Some(Attr::String(name)) if is_nested(name) => Some(name),
        _ => Some(unique),
    }
}

impl<'a> View<'a> {
    /// The op that defines a constant.
    pub fn of_constant(body: &Body, constant: Value) -> Option<Self> {
        let (cx, ty) = (body.cx(), body.ty(constant));
        // Zero is one of the values that `undef` may have. Poison is not.
        let has_zero = || {
            cx.int_width(cx.scalar_type(ty)).is_some()
                || cx.float_kind(cx.scalar_type(ty)).is_some()
        };
        let is_poison = cx.is_poison(constant) || (cx.is_undef(constant) && !has_zero());
        let syntax =
            if is_poison { SYNTAXES.named(b"ub.poison") } else { SYNTAXES.of(Opcode::CONSTANT) };
        let value = match cx.as_constant(constant) {
            Some(&Constant::Opaque(attr)) => attr,
            _ => Attr::Const(constant),
        };
        let props = Entries::from_elem(NamedAttr::new(Name::VALUE, value), usize::from(!is_poison));
        let (name, results) = (syntax?.name.as_bytes(), SmallVec::from_elem(ty, 1));
        Some(Self { name, syntax, operands: &[], results, flags: Flags::NONE, props, attrs: &[] })
    }

    /// None if MLIR's dialects cannot say what the op is.
    #[inline]
    pub fn of(body: &'a Body, symbols: &Symbols, op: Op) -> Option<Self> {
        let (cx, opcode, operands) = (body.cx(), body.opcode(op), shown_operands(body, op));
        let attrs = cx.entries(body.notes(op));
        if opcode == Opcode::CONSTANT {
            return Some(Self { attrs, ..Self::of_constant(body, *body.operands(op).first()?)? });
        }
        let (flags, data) = (body.flags(op), cx.props_data(body.props(op)));
        let is_direct = operands.len() < body.operands(op).len();
        let is_index = |ty| cx.scalar_type(ty) == Type::INDEX;
        let casts_index = || {
            is_index(body.result_type(op)) || operands.iter().any(|&from| is_index(body.ty(from)))
        };
        let syntax = match (opcode, data) {
            (Opcode::UNFOLDED, PropsData::Unknown(name, _)) => SYNTAXES.named(cx.bytes(*name)),
            (Opcode::CALL, _) if !is_direct => SYNTAXES.named(b"func.call_indirect"),
            (Opcode::ZEXT, _) if casts_index() => SYNTAXES.of(Opcode::INDEX_CASTUI),
            (Opcode::SEXT | Opcode::TRUNC, _) if casts_index() => SYNTAXES.of(Opcode::INDEX_CAST),
            // The least of one result is that result, and MLIR lets `affine.min` take any operands.
            (Opcode::AFFINE_APPLY, _) if body.takes_dimension_as_symbol(op) => {
                SYNTAXES.of(Opcode::AFFINE_MIN)
            }
            _ => SYNTAXES.of(opcode),
        };
        let mut props = Entries::new();
        match data {
            PropsData::None => {}
            PropsData::Dict(dict) | PropsData::Unknown(_, dict) => {
                props.extend_from_slice(cx.entries(*dict))
            }
            PropsData::Call(call) => {
                props.extend(cx.entries(call.attrs.function).iter().map(|entry| {
                    if entry.key == Name::NOINLINE {
                        NamedAttr::new(Name::NO_INLINE, Attr::Unit)
                    } else {
                        *entry
                    }
                }))
            }
            _ => return None,
        }
        let name = match (syntax, data) {
            (Some(syntax), _) => {
                props.retain(|entry| syntax.props.contains(&entry.key));
                syntax.name.as_bytes()
            }
            (_, PropsData::Unknown(name, _)) => cx.bytes(*name),
            _ => {
                let mut passed = body.edges(op).iter().flat_map(|&edge| body.edge_args(edge));
                let is_plain = flags == Flags::NONE && passed.all(|&arg| cx.is_undef(arg));
                let name = body.info(op).name;
                (is_plain && embed::is_users(opcode) && name.contains('.'))
                    .then_some(name.as_bytes())?
            }
        };
        if is_direct && opcode != Opcode::SWITCH {
            let target = local_name(symbols, cx.as_symbol(body.operand(op, 0))?)?;
            props.push(NamedAttr::new(
                *syntax?.props.last()?,
                cx.mlir_attr(MlirAttr::SymbolRef([target].into())),
            ));
        }
        let mut results = SmallVec::new();
        body.results(op).for_each(|result| results.push(body.ty(result)));
        Some(Self { name, syntax, operands, results, flags, props, attrs })
    }

    pub fn get(&self, key: Name) -> Option<Attr> {
        self.props.iter().find(|entry| entry.key == key).map(|entry| entry.value)
    }
}
