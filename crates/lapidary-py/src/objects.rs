//! Python's objects as constants: making them, and reading them back.

use lapidary_ir::{
    ConstExpr, Constant, Flags, Function, Global, GlobalKind, Linkage, Opcode, Props, StructType,
    Symbol, Symbols, Type, TypeData, Value, Variable,
};
use lapidary_py_runtime::abi::{self, Code, FLOAT_OFFSET, INT_BASE, INT_ZERO, Singleton, offset};

const SINGLETONS: &str = "py_singletons";
const SHAPES: &str = "py_shapes";
const CLASSES: &str = "py_classes";
const FUNCTIONS: &str = "py_functions";

/// What a constant stands for.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Object<'a> {
    Small(i64),
    Float(f64),
    Singleton(Singleton),
    Class(abi::Type),
    /// One of [`abi::FUNCTIONS`].
    Native(&'static str),
    /// An object in the program's data, with the fields that it starts with.
    Static(abi::Type, &'a [Value]),
}

/// The constants that need no definition of their own.
pub(crate) trait Objects {
    fn table(&self) -> &Symbols;

    fn word(&self, number: usize) -> Value {
        self.table().cx().uint(Type::I64, number as u64)
    }

    fn signed(&self, number: i64) -> Value {
        self.word(number as usize)
    }

    /// What an op gives that raises.
    fn null(&self) -> Value {
        self.table().cx().zero(Type::PTR)
    }

    fn encoded(&self, bits: u64) -> Value {
        let (operands, flags, props) =
            ([self.word(bits as usize)].into(), Flags::NONE, Props::NONE);
        let cast = ConstExpr { opcode: Opcode::INTTOPTR, flags, props, operands, in_range: None };
        self.table().cx().constant(Type::PTR, Constant::Expr(cast.into()))
    }

    fn small(&self, number: i64) -> Value {
        self.encoded((number as u64).wrapping_add(INT_ZERO))
    }

    fn float(&self, number: f64) -> Value {
        self.encoded(number.to_bits().wrapping_add(FLOAT_OFFSET))
    }

    fn offset(&self, base: Value, bytes: usize) -> Value {
        self.table().cx().offset_constant(base, bytes as i64, Flags::NONE).unwrap_or(base)
    }

    /// An address within a variable of the runtime's.
    fn external(&self, name: &str, bytes: usize) -> Value {
        let (symbols, cx) = (self.table(), self.table().cx());
        let symbol = symbols.request(cx.name(name), || {
            // More than any of them holds.
            let ty = cx.intern_type(TypeData::Array { element: Type::I8, len: 1 << 24 });
            let kind = GlobalKind::Variable(Variable::default());
            Global { dso_local: true, align: Some(8), ..Global::new(kind, ty) }
        });
        self.offset(symbols.address(symbol), bytes)
    }

    /// A function of the runtime's.
    fn declared(&self, name: &str, parameters: &[Type], result: Type) -> Value {
        let (symbols, cx) = (self.table(), self.table().cx());
        symbols.address(symbols.request(cx.name(name), || Global {
            linkage: Linkage::External,
            ..function(symbols, parameters, result)
        }))
    }

    /// The variable that counts the calls that are running.
    fn depth(&self) -> Value {
        self.external("py_depth", 0)
    }

    fn singleton(&self, which: Singleton) -> Value {
        self.external(SINGLETONS, which as usize * abi::SINGLETON_STRIDE)
    }

    fn none(&self) -> Value {
        self.singleton(Singleton::None)
    }

    fn unbound(&self) -> Value {
        self.singleton(Singleton::Unbound)
    }

    fn boolean(&self, truth: bool) -> Value {
        self.singleton(if truth { Singleton::True } else { Singleton::False })
    }

    fn shape(&self, ty: abi::Type) -> Value {
        self.external(SHAPES, ty as usize * abi::SHAPE_STRIDE)
    }

    fn class(&self, ty: abi::Type) -> Value {
        self.external(CLASSES, ty as usize * abi::CLASS_STRIDE)
    }

    fn native(&self, path: &str) -> Option<Value> {
        let index = abi::FUNCTIONS.iter().position(|&known| known == path)?;
        Some(self.external(FUNCTIONS, index * abi::FUNCTION_STRIDE))
    }

    /// The encoding of a constant number.
    fn bits(&self, value: Value) -> Option<u64> {
        match self.table().cx().as_constant(value)? {
            Constant::Expr(cast) if cast.opcode == Opcode::INTTOPTR => {
                self.table().cx().as_u64(cast.operands[0])
            }
            _ => None,
        }
    }

    /// The global that a constant points into, and how far.
    fn place(&self, value: Value) -> Option<(Symbol, usize)> {
        let cx = self.table().cx();
        match cx.as_constant(value)? {
            &Constant::Symbol(symbol) => Some((symbol, 0)),
            Constant::Expr(step) if step.opcode == Opcode::GEP => {
                let bytes = cx.gep_offset(Type::PTR, step.props, &step.operands[1..])?;
                Some((cx.as_symbol(step.operands[0])?, bytes.try_into().ok()?))
            }
            _ => None,
        }
    }

    fn decode(&self, value: Value) -> Option<Object<'_>> {
        let (symbols, cx) = (self.table(), self.table().cx());
        match self.bits(value) {
            Some(bits @ INT_BASE..) => {
                return Some(Object::Small(bits.wrapping_sub(INT_ZERO) as i64));
            }
            Some(bits @ FLOAT_OFFSET..) => {
                return Some(Object::Float(f64::from_bits(bits - FLOAT_OFFSET)));
            }
            _ => {}
        }
        let index = |value: Value, name: &str, stride: usize| {
            let (symbol, bytes) = self.place(value)?;
            (cx.bytes(symbols.name(symbol)?) == name.as_bytes() && bytes % stride == 0)
                .then(|| bytes / stride)
        };
        if let Some(index) = index(value, SINGLETONS, abi::SINGLETON_STRIDE) {
            return Singleton::ALL.get(index).copied().map(Object::Singleton);
        } else if let Some(index) = index(value, CLASSES, abi::CLASS_STRIDE) {
            return abi::Type::ALL.get(index).copied().map(Object::Class);
        } else if let Some(index) = index(value, FUNCTIONS, abi::FUNCTION_STRIDE) {
            return abi::FUNCTIONS.get(index).copied().map(Object::Native);
        }
        let initializer = symbols[cx.as_symbol(value)?].as_variable()?.initializer?;
        let Constant::Aggregate(fields) = cx.as_constant(initializer)? else { return None };
        let ty = abi::Type::ALL.get(index(*fields.first()?, SHAPES, abi::SHAPE_STRIDE)?)?;
        Some(Object::Static(*ty, fields))
    }

    fn as_small(&self, value: Value) -> Option<i64> {
        if let Object::Small(number) = self.decode(value)? { Some(number) } else { None }
    }

    fn text_of(&self, value: Value) -> Option<String> {
        let Object::Static(abi::Type::Str, fields) = self.decode(value)? else { return None };
        let (cx, &bytes) = (self.table().cx(), fields.get(offset::TEXT_BYTES / 8)?);
        let byte = |index| Some(cx.as_u64(cx.member(bytes, index)?)? as u8);
        let size = cx.as_u64(fields[offset::TEXT_SIZE / 8])?;
        String::from_utf8((0..size).map(byte).collect::<Option<_>>()?).ok()
    }

    fn items_of(&self, value: Value) -> Option<&[Value]> {
        let Object::Static(abi::Type::Tuple, fields) = self.decode(value)? else { return None };
        fields.get(offset::TUPLE_ITEMS / 8..)
    }

    /// A part of the tuple that describes a function.
    fn part_of(&self, code: Value, part: Code) -> Option<Value> {
        self.items_of(code)?.get(part as usize).copied()
    }

    /// A structure of constants.
    fn record(&self, fields: &[Value]) -> Value {
        let cx = self.table().cx();
        let types = fields.iter().filter_map(|&field| cx.constant_type(field)).collect();
        cx.aggregate(
            cx.intern_type(TypeData::Struct(StructType { fields: types, packed: false })),
            fields,
        )
    }
}

impl Objects for Symbols {
    fn table(&self) -> &Symbols {
        self
    }
}

/// The description of a function that only this module names.
pub(crate) fn function(symbols: &Symbols, parameters: &[Type], result: Type) -> Global {
    let cx = symbols.cx();
    let mut function = Function::default();
    let nounwind =
        lapidary_ir::NamedAttr::new(lapidary_ir::Name::NOUNWIND, lapidary_ir::Attr::Unit);
    function.attrs.function = cx.dict(&[nounwind]);
    let global =
        Global::new(GlobalKind::Function(function), cx.simple_function_type(parameters, result));
    Global { linkage: Linkage::Internal, dso_local: true, ..global }
}

/// Adds a global under `stem`, or the first name after it that is free.
pub(crate) fn add_global(symbols: &mut Symbols, stem: &str, global: Global) -> Symbol {
    let numbered = (symbols.all().len()..).map(|number| format!("{stem}.{number}"));
    let mut names = std::iter::once(stem.to_owned()).chain(numbered);
    let added = names.find_map(|name| symbols.add(Some(symbols.cx().name(name)), global.clone()));
    added.expect("some name is free")
}

/// Defines a variable, whose content may depend on its own address, and returns that.
pub(crate) fn define(
    symbols: &mut Symbols,
    stem: &str,
    constant: bool,
    content: impl FnOnce(&Symbols, Value) -> Value,
) -> Value {
    let kind = GlobalKind::Variable(Variable { constant, ..Variable::default() });
    let global = Global {
        linkage: Linkage::Internal,
        dso_local: true,
        align: Some(16),
        ..Global::new(kind, Type::I8)
    };
    let symbol = add_global(symbols, stem, global);
    let address = symbols.address(symbol);
    set_content(symbols, address, content(symbols, address));
    address
}

pub(crate) fn set_content(symbols: &mut Symbols, variable: Value, content: Value) {
    let cx = symbols.cx();
    let Some((symbol, ty)) = cx.as_symbol(variable).zip(cx.constant_type(content)) else { return };
    let mut global = Global { ty, ..symbols[symbol].clone() };
    if let GlobalKind::Variable(variable) = &mut global.kind {
        variable.initializer = Some(content);
    }
    symbols.set(symbol, global);
}

/// Defines a string of `len` characters, or bytes.
pub(crate) fn define_text(symbols: &mut Symbols, ty: abi::Type, len: usize, bytes: &[u8]) -> Value {
    let letters =
        bytes.iter().take(24).map(|&it| if it.is_ascii_alphanumeric() { it as char } else { '_' });
    define(symbols, &format!("{}.{}", ty.path(), String::from_iter(letters)), true, |it, this| {
        let array = TypeData::Array { element: Type::I8, len: bytes.len() as u64 };
        it.record(&[
            it.shape(ty),
            it.word(len),
            it.offset(this, offset::TEXT_BYTES),
            it.word(bytes.len()),
            it.signed(abi::hash_bytes(bytes)),
            it.cx().constant(it.cx().intern_type(array), Constant::Bytes(bytes.into())),
        ])
    })
}

pub(crate) fn define_tuple(symbols: &mut Symbols, items: &[Value]) -> Value {
    define(symbols, "tuple", true, |it, this| {
        let header = [
            it.shape(abi::Type::Tuple),
            it.word(items.len()),
            it.offset(this, offset::TUPLE_ITEMS),
        ];
        it.record(&[&header, items].concat())
    })
}
