//! The IR's data as MLIR's built-in attributes: a structure is a dictionary, a variant is its
//! name or a list that starts with it, and a missing value is `unit`.

use std::cell::Cell;

use lapidary_ir::*;
use rustc_hash::FxHashMap;

pub(super) struct Encoder<'a> {
    pub cx: &'a Context,
    pub symbols: FxHashMap<Symbol, u32>,
    /// The metadata nodes that have been given a number, in order.
    pub nodes: Vec<Md>,
    numbers: FxHashMap<Md, u32>,
}

impl<'a> Encoder<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, symbols: FxHashMap::default(), nodes: Vec::new(), numbers: FxHashMap::default() }
    }
}

pub(super) struct Decoder<'a> {
    pub cx: &'a Context,
    pub symbols: Vec<Symbol>,
    pub nodes: Vec<Md>,
    /// How many more items of lists may be decoded.
    items_left: Cell<usize>,
}

impl<'a> Decoder<'a> {
    /// A decoder for `len` bytes of text. The writer spells every list out, so these cannot hold
    /// many more items than bytes; aliases could double them with each line.
    pub fn new(cx: &'a Context, len: usize) -> Self {
        let items_left = Cell::new(len.saturating_add(1 << 10).saturating_mul(4));
        Self { cx, symbols: Vec::new(), nodes: Vec::new(), items_left }
    }
}

pub(super) trait Part: Sized {
    fn encode(&self, to: &mut Encoder<'_>) -> Attr;
    fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self>;
}

/// `part!(T: |value, encoder| ..., |attr, decoder| ...)`.
macro_rules! part {
    ($ty:ty: |$value:pat_param, $to:pat_param| $encode:expr, |$attr:pat_param, $from:pat_param| $decode:expr) => {
        impl Part for $ty {
            fn encode(&self, $to: &mut Encoder<'_>) -> Attr {
                let $value = self;
                $encode
            }
            fn decode($attr: Attr, $from: &Decoder<'_>) -> Option<Self> {
                $decode
            }
        }
    };
}

macro_rules! structures {
    ($($ty:ident { $($field:ident)* })*) => {$(
        impl Part for $ty {
            fn encode(&self, to: &mut Encoder<'_>) -> Attr {
                let Self { $($field,)* } = self;
                let fields = [$((stringify!($field), $field.encode(to)),)*];
                $crate::embed::codec::fields_to_dict(to.cx, &fields)
            }
            fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
                let Attr::Dict(dict) = attr else { return None };
                let field = |name| from.cx.attr(dict, from.cx.name(name)).unwrap_or(Attr::Unit);
                Some(Self { $($field: Part::decode(field(stringify!($field)), from)?,)* })
            }
        }
    )*};
}
pub(super) use structures;

macro_rules! enums {
    ($($ty:ident { $($variant:ident $(($($item:ident)*))? $({ $($field:ident)* })?),* })*) => {$(
        impl Part for $ty {
            fn encode(&self, to: &mut Encoder<'_>) -> Attr {
                let (name, items): (_, &[Attr]) = match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        (stringify!($variant), &[$($($item.encode(to)),*)? $($($field.encode(to)),*)?])
                    }
                )*};
                $crate::embed::codec::variant_to_attr(to.cx, name, items)
            }
            fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
                let (name, items) = $crate::embed::codec::attr_to_variant(from.cx, attr)?;
                $(if name.eq_ignore_ascii_case(stringify!($variant).as_bytes()) {
                    let &[$($($item),*)? $($($field),*)?] = items else { return None };
                    return Some(Self::$variant $(($(Part::decode($item, from)?),*))? $({ $($field: Part::decode($field, from)?),* })?);
                })*
                None
            }
        }
    )*};
}
pub(super) use enums;

pub(super) fn fields_to_dict(cx: &Context, fields: &[(&str, Attr)]) -> Attr {
    let stated = fields.iter().filter(|field| field.1 != Attr::Unit);
    Attr::Dict(cx.dict(
        &stated.map(|&(name, value)| NamedAttr::new(cx.name(name), value)).collect::<Vec<_>>(),
    ))
}

pub(super) fn variant_to_attr(cx: &Context, name: &str, items: &[Attr]) -> Attr {
    let name = Attr::String(cx.name(name.to_ascii_lowercase()));
    if items.is_empty() { name } else { Attr::List(cx.attr_list(&[&[name], items].concat())) }
}

pub(super) fn attr_to_variant(cx: &Context, attr: Attr) -> Option<(&[u8], &[Attr])> {
    let (name, items) = match attr {
        Attr::List(list) => cx.items(list).split_first().map(|(&name, items)| (name, items))?,
        name => (name, &[][..]),
    };
    Some((cx.bytes(as_string(name)?), items))
}

fn encode_all<T: Part>(items: &[T], to: &mut Encoder<'_>) -> Attr {
    let items: Vec<_> = items.iter().map(|item| item.encode(to)).collect();
    if items.is_empty() { Attr::Unit } else { Attr::List(to.cx.attr_list(&items)) }
}

impl<T: Part> Part for Vec<T> {
    fn encode(&self, to: &mut Encoder<'_>) -> Attr {
        encode_all(self, to)
    }
    fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
        let Attr::List(list) = attr else { return (attr == Attr::Unit).then(Vec::new) };
        let items = from.cx.items(list);
        from.items_left.set(from.items_left.get().checked_sub(items.len())?);
        items.iter().map(|&item| T::decode(item, from)).collect()
    }
}

impl<T: Part> Part for Box<[T]> {
    fn encode(&self, to: &mut Encoder<'_>) -> Attr {
        encode_all(self, to)
    }
    fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
        Vec::decode(attr, from).map(Vec::into)
    }
}

/// Only for a `T` that is never `unit` itself.
impl<T: Part> Part for Option<T> {
    fn encode(&self, to: &mut Encoder<'_>) -> Attr {
        self.as_ref().map_or(Attr::Unit, |value| value.encode(to))
    }
    fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
        if attr == Attr::Unit { Some(None) } else { T::decode(attr, from).map(Some) }
    }
}

impl<A: Part, B: Part> Part for (A, B) {
    fn encode(&self, to: &mut Encoder<'_>) -> Attr {
        let items = [self.0.encode(to), self.1.encode(to)];
        Attr::List(to.cx.attr_list(&items))
    }
    fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
        let Attr::List(list) = attr else { return None };
        let &[first, second] = from.cx.items(list) else { return None };
        Some((A::decode(first, from)?, B::decode(second, from)?))
    }
}

fn as_string(attr: Attr) -> Option<Name> {
    if let Attr::String(text) = attr { Some(text) } else { None }
}

part!(bool: |&bit, _| if bit { Attr::Const(Value::TRUE) } else { Attr::Unit }, |attr, _| Some(attr != Attr::Unit));
part!(u64: |&number, to| Attr::Const(to.cx.uint(Type::I64, number)),
    |attr, from| Some(from.cx.as_number(attr)? as u64));
part!(i64: |&number, to| (number as u64).encode(to), |attr, from| from.cx.as_number(attr));
part!(u32: |&number, to| u64::from(number).encode(to), |attr, from| from.cx.as_number(attr)?.try_into().ok());
part!(u8: |&number, to| u64::from(number).encode(to), |attr, from| from.cx.as_number(attr)?.try_into().ok());
part!(u128: |&bits, to| ((bits >> 64) as u64, bits as u64).encode(to), |attr, from| {
    <(u64, u64)>::decode(attr, from).map(|(high, low)| u128::from(high) << 64 | u128::from(low))
});
part!(Name: |&name, _| Attr::String(name), |attr, _| as_string(attr));
part!(Type: |&ty, _| Attr::Type(ty), |attr, _| if let Attr::Type(ty) = attr { Some(ty) } else { None });
part!(Flags: |flags, to| Some(u32::from(flags.to_bits())).filter(|&bits| bits != 0).encode(to), |attr, from| {
    Some(Flags::from_bits(Option::<u32>::decode(attr, from)?.unwrap_or(0).try_into().ok()?))
});
part!(Opcode: |&opcode, to| to.cx.name(to.cx.registry().info(opcode).name).encode(to),
    |attr, from| from.cx.registry().opcode(&from.cx.text(as_string(attr)?)));
part!(Symbol: |symbol, to| to.symbols.get(symbol).copied().encode(to),
    |attr, from| from.symbols.get(u32::decode(attr, from)? as usize).copied());
part!(Md: |&node, to| {
    let number = *to.numbers.entry(node).or_insert(to.nodes.len() as u32);
    to.nodes.extend((number as usize == to.nodes.len()).then_some(node));
    number.encode(to)
}, |attr, from| from.nodes.get(u32::decode(attr, from)? as usize).copied());
part!(Dict: |&dict, to| encode_all(to.cx.entries(dict), to),
    |attr, from| Some(from.cx.dict(&Vec::decode(attr, from)?)));
part!(AttrList: |&list, to| encode_all(to.cx.items(list), to),
    |attr, from| Some(from.cx.attr_list(&Vec::decode(attr, from)?)));
part!(Props: |&props, to| (props != Props::NONE).then(|| to.cx.props_data(props).clone()).encode(to),
    |attr, from| Some(from.cx.props(Option::decode(attr, from)?.unwrap_or(PropsData::None))));
part!(Box<ConstExpr>: |expr, to| (**expr).encode(to), |attr, from| ConstExpr::decode(attr, from).map(Box::new));
part!(dialects::MlirAttrId: |&id, _| Attr::Mlir(id),
    |attr, _| if let Attr::Mlir(id) = attr { Some(id) } else { None });
// The reader and the writer spell these types themselves.
part!(dialects::MlirType: |_, _| Attr::Unit, |_, _| None);
part!(MemoryEffects: |effects, to| encode_all(&MemoryKind::ALL.map(|kind| effects.access(kind).bits()), to),
|attr, from| {
    let accesses = Vec::<u8>::decode(attr, from)?.into_iter().map(Effects::from_bits_retain);
    let none = MemoryEffects::everywhere(Effects::empty());
    Some(MemoryKind::ALL.into_iter().zip(accesses).fold(none, |all, (kind, access)| all.with(kind, access)))
});

/// A constant: an integer as itself, bytes as a string, and any other with its type.
impl Part for Value {
    fn encode(&self, to: &mut Encoder<'_>) -> Attr {
        let cx = to.cx;
        let (ty, None, Some(constant)) =
            (cx.constant_type(*self), cx.as_int(*self), cx.as_constant(*self))
        else {
            return Attr::Const(*self);
        };
        let content = match constant {
            Constant::Bytes(bytes) => variant_to_attr(cx, "text", &[Attr::String(cx.name(bytes))]),
            // Metadata may mention a global that was removed.
            Constant::Symbol(symbol) | Constant::BlockAddress(symbol, _)
                if !to.symbols.contains_key(symbol) =>
            {
                Constant::Zero.encode(to)
            }
            other => other.encode(to),
        };
        Attr::List(cx.attr_list(&[ty.encode(to), content]))
    }

    fn decode(attr: Attr, from: &Decoder<'_>) -> Option<Self> {
        let cx = from.cx;
        let list = match attr {
            Attr::Const(value) => return Some(value),
            Attr::List(list) => list,
            _ => return None,
        };
        let &[Attr::Type(ty), content] = cx.items(list) else { return None };
        let constant = match attr_to_variant(cx, content)? {
            (b"text", &[Attr::String(text)]) => Constant::Bytes(cx.bytes(text).into()),
            _ => Constant::decode(content, from)?,
        };
        let has_type = |value: Value, ty| cx.constant_type(value) == ty;
        let is_sound = match &constant {
            Constant::Int(_) => false,
            Constant::WideInt(_) => cx.int_width(ty) > Some(Int::MAX_WIDTH),
            Constant::Float(bits) => {
                cx.float_kind(ty).is_some_and(|kind| 128 - bits.leading_zeros() <= kind.bits())
            }
            Constant::Bytes(bytes) => {
                let bits = cx.as_shaped(ty).and_then(|tensor| cx.bit_size(tensor.element));
                let size =
                    bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64)).map(|bits| bits / 8);
                let len = bytes.len() as u64;
                *cx.type_data(ty) == TypeData::Array { element: Type::I8, len }
                    || size.and_then(|size| size.checked_mul(cx.member_count(ty)?)) == Some(len)
            }
            Constant::Splat(lane) => has_type(*lane, Some(cx.scalar_type(ty))),
            Constant::Aggregate(members) => {
                cx.member_count(ty) == Some(members.len() as u64)
                    && (0..)
                        .zip(members)
                        .all(|(index, &member)| has_type(member, cx.member_type(ty, index)))
            }
            _ => true,
        };
        (is_sound && cx.int_width(ty) != Some(0)).then(|| cx.constant(ty, constant))
    }
}

structures! {
    NamedAttr { key quoted value }
    SignatureAttrs { function result params }
    StructType { fields packed }
    FunctionType { params results variadic }
    ConstExpr { opcode flags props operands in_range }
    InlineAsm { text constraints side_effects align_stack intel_dialect unwind }
    CallProps { signature convention attrs bundles }
    AtomicProps { ordering failure_ordering scope operation }
    SourceLocation { line column scope inlined_at implicit atom_group atom_rank }
    MdNode { distinct kind }
    ArgInfo { flags location notes }
    DebugRecordData { kind subject expression location arg_list }
    Function { convention attrs personality prefix prologue gc }
    Variable { initializer constant externally_initialized attrs }
    Global {
        kind ty address_space linkage visibility dso_local unnamed_addr thread_local align section
        comdat details notes origin
    }
}

enums! {
    Attr {
        Unit, Int(a), String(a), Type(a), Const(a), Symbol(a), Metadata(a), Memory(a), List(a),
        Dict(a), Text(a), Mlir(a)
    }
    FloatKind { Half, BFloat, Single, Double, X87, Quad, DoubleDouble }
    TypeData {
        Void, Int(a), Index, Float(a), Ptr(a), Array { element len }, Vector { element len scalable },
        Struct(a), Named { name numbered }, Function(a), Token, Metadata, Label,
        Dialect { name params }, Mlir(a)
    }
    Constant {
        Int(a), WideInt(a), Float(a), Zero, Undef, Poison, Aggregate(a), Bytes(a), Splat(a), Symbol(a),
        BlockAddress(a b), Expr(a), Derived(a b), InlineAsm(a), Metadata(a), MetadataLeaf(a),
        Opaque(a)
    }
    PropsData { None, Type(a), Path(a), Call(a), Atomic(a), Dict(a), Unknown(a b) }
    AtomicOrdering { Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst }
    MdOperand { Null, Node(a), String(a), Const(a), Int(a), Word(a) }
    MdKind { Tuple(a), Location(a), Expression(a), Record(a b) }
    DebugKind { Value, Declare, DeclareValue, Assign { id address_expression }, Label }
    GlobalKind { Function(a), Variable(a), Alias(a), IFunc(a) }
    Linkage {
        External, Private, Internal, AvailableExternally, LinkOnce, LinkOnceOdr, Weak, WeakOdr, Common,
        Appending, ExternWeak
    }
    Visibility { Default, Hidden, Protected }
    UnnamedAddr { No, Local, Global }
    Spelling { Llvm, Mlir }
}
