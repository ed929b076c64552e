//! Knowledge of library functions, and of the ops that allocate and free objects on the heap.
//!
//! A function is the library's only if it is declared and not defined, with the expected signature,
//! and neither the call nor its caller opts out as `-fno-builtin` does.

mod heap;
mod table;

use lapidary_ir::{Body, Context, Dict, Effects, Name, Op, Symbol, Symbols, Type};

pub use self::heap::{Allocation, BoundedOnStack, Family, Release};
pub use self::table::Behaviour;

/// A function of the C or C++ library.
#[derive(Clone, Copy, Debug)]
pub struct LibraryFunction<'a> {
    /// Its name.
    pub name: &'a str,
    /// What it does.
    pub behaviour: Behaviour,
    signature: &'static str,
}

fn fits(cx: &Context, letter: u8, ty: Type) -> bool {
    match letter {
        b'v' => ty == Type::VOID,
        b'i' => ty == Type::I32,
        b'z' => Some(ty) == cx.offset_type(cx.ptr_type(0)),
        b'l' => ty == Type::I32 || ty == Type::I64,
        b'f' => ty == Type::F32,
        b'd' => ty == Type::F64,
        _ => cx.address_space(ty) == Some(0),
    }
}

impl<'a> LibraryFunction<'a> {
    /// The library function that a global declares.
    pub fn of(symbols: &'a Symbols, symbol: Symbol) -> Option<Self> {
        let (cx, global) = (symbols.cx(), &symbols[symbol]);
        let is_external = !symbols.has_body(symbol) && !global.linkage.is_local();
        global.as_function().filter(|_| is_external && symbols.intrinsic(symbol).is_none())?;
        let name = std::str::from_utf8(cx.bytes(symbols.name(symbol)?)).ok()?;
        let (signature, behaviour) = table::describe(name)?;
        let (actual, letters) = (cx.function_type(global.ty)?, signature.trim_end_matches('.'));
        let types = std::iter::once(actual.result()).chain(actual.params.iter().copied());
        let is_expected = actual.variadic == signature.ends_with('.')
            && letters.len() == actual.params.len() + 1
            && letters.bytes().zip(types).all(|(letter, ty)| fits(cx, letter, ty));
        is_expected.then_some(Self { name, behaviour, signature })
    }

    /// The library function that an op in the body of `caller` calls, and may be treated as.
    pub fn called_by(body: &Body, symbols: &'a Symbols, caller: Symbol, op: Op) -> Option<Self> {
        let call = body.as_call(symbols, op)?;
        let (symbol, function) = call.direct?;
        let known = Self::of(symbols, symbol)?;
        let is_plain = call.props.bundles.is_empty()
            && call.props.convention == function.convention
            && (call.has(Name::BUILTIN) || !call.has(Name::NOBUILTIN));
        let attrs = symbols[caller].function_attrs();
        (is_plain && !forbids_builtin(symbols.cx(), attrs, known.name)).then_some(known)
    }

    /// What it may do through its parameter at `index`, and whether it keeps or returns that
    /// pointer; none if that is not known, or no pointer.
    pub fn pointer_param(self, index: usize) -> Option<(Effects, bool)> {
        let letter = *self.signature.as_bytes().get(index + 1)?;
        let access = match letter.to_ascii_lowercase() {
            b'r' => Effects::READ,
            b'w' => Effects::WRITE,
            b'u' => Effects::READ | Effects::WRITE,
            _ => return None,
        };
        Some((access, letter.is_ascii_uppercase()))
    }

    /// Whether it has a pointer parameter of which nothing is known.
    pub fn has_unknown_pointer(self) -> bool {
        self.signature[1..].contains('p')
    }

    /// Whether it is one of C++'s `new` and `delete`, which a program may replace.
    pub fn is_replaceable(self) -> bool {
        self.name.starts_with("_Z")
    }
}

/// Whether these attributes of a function say that `name` is not the library's there.
pub fn forbids_builtin(cx: &Context, attrs: Dict, name: &str) -> bool {
    let keys = cx.entries(attrs).iter().filter(|entry| entry.quoted);
    keys.filter_map(|entry| cx.bytes(entry.key).strip_prefix(b"no-builtin"))
        .any(|rest| rest == b"s" || rest.strip_prefix(b"-") == Some(name.as_bytes()))
}

/// Whether a pass may add to `caller` a call of the library's `name`, or an intrinsic that becomes one.
pub fn may_call_builtin(symbols: &Symbols, caller: Symbol, name: &str) -> bool {
    let cx = symbols.cx();
    !forbids_builtin(cx, symbols[caller].function_attrs(), name)
        && symbols.name(caller).is_none_or(|own| cx.bytes(own) != name.as_bytes())
}
