//! A buffer of text, and the spelling of names, numbers and types.

use lapidary_ir::{Attr, Context, Diagnostic, Name, Symbols, Type, TypeData};

use super::numbering::Numbering;
use crate::spelling::{AMX_TYPE, FLOATS, TARGET_TYPE, is_name_byte, word_for};

const EIGHT_DIGITS: u64 = 100_000_000;

/// The longest list of types, in bytes. MLIR's aliases can double one with each line.
const MAX_TYPE_LIST: usize = 128 << 20;
/// The same once the text is only for a person to read.
const MAX_SHOWN_TYPE_LIST: usize = 1 << 10;

/// The four decimal digits of each number, a byte each, the first in the lowest.
static DIGITS: [u32; 10_000] = {
    let (mut digits, mut number) = ([0; 10_000], 1);
    while number < digits.len() {
        digits[number] = digits[number / 10] >> 8 | (number as u32 % 10) << 24;
        number += 1;
    }
    digits
};

/// Text that needs only a context to be spelled.
pub(super) struct Text<'a> {
    pub(super) cx: &'a Context,
    pub(super) out: Vec<u8>,
    /// The first thing met that LLVM has no spelling for.
    pub(super) fault: Option<Diagnostic>,
}

/// Text that may refer to the rest of the module.
pub(super) struct Printer<'a> {
    pub(super) text: Text<'a>,
    pub(super) symbols: &'a Symbols,
    pub(super) numbering: &'a Numbering,
}

impl<'a> std::ops::Deref for Printer<'a> {
    type Target = Text<'a>;
    #[inline(always)]
    fn deref(&self) -> &Text<'a> {
        &self.text
    }
}

impl std::ops::DerefMut for Printer<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.text
    }
}

/// A type as LLVM spells it, for a message.
pub(crate) fn type_to_string(cx: &Context, ty: Type) -> String {
    let mut text = Text::new(cx);
    text.ty(ty);
    String::from_utf8_lossy(&text.out).into_owned()
}

impl<'a> Text<'a> {
    pub(super) fn new(cx: &'a Context) -> Self {
        Self { cx, out: Vec::new(), fault: None }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Puts `word` and a space, if there is one.
    #[inline]
    pub(super) fn word(&mut self, word: Option<&str>) {
        if let Some(word) = word {
            self.put(word);
            self.put(" ");
        }
    }

    /// Puts a comma before any element of a list but the first.
    #[inline(always)]
    pub(super) fn separate(&mut self, index: usize) {
        if index > 0 {
            self.put(", ");
        }
    }

    /// Puts a name as it is.
    #[inline]
    pub(super) fn raw(&mut self, name: Name) {
        self.out.extend_from_slice(self.cx.bytes(name));
    }

    #[cold]
    pub(super) fn unspellable(&mut self, what: String) {
        self.put("<unspellable>");
        self.refuse(what);
    }

    /// Notes that the text is not LLVM IR.
    pub(super) fn refuse(&mut self, what: String) {
        self.fault.get_or_insert(Diagnostic::new(None, format!("LLVM IR cannot express {what}")));
    }

    /// Blames the input at `origin` for a fault that has no place yet.
    #[inline]
    pub(super) fn locate_fault(&mut self, origin: impl FnOnce() -> Option<u32>) {
        if let Some(fault) = &mut self.fault {
            fault.origin = fault.origin.or_else(origin);
        }
    }

    #[inline]
    pub(super) fn number(&mut self, number: u64) {
        match number {
            0..10 => self.out.push(b'0' + number as u8),
            10..EIGHT_DIGITS => self.short_number(number as usize),
            _ => self.put(&number.to_string()),
        }
    }

    fn short_number(&mut self, number: usize) {
        let digits = u64::from(DIGITS[number / 10_000]) | u64::from(DIGITS[number % 10_000]) << 32;
        let zeros = digits.trailing_zeros() as usize / 8;
        let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros);
        // Growing by a fixed length and cutting back is quicker than a copy of unknown length.
        self.out.extend_from_slice(&text.to_le_bytes());
        self.out.truncate(self.out.len() - zeros);
    }

    #[inline]
    pub(super) fn signed(&mut self, number: i128) {
        if number < 0 {
            self.put("-");
        }
        match u64::try_from(number.unsigned_abs()) {
            Ok(size) => self.number(size),
            Err(_) => self.put(&number.unsigned_abs().to_string()),
        }
    }

    /// Puts `bytes`, spelling those that `is_plain` rejects in hexadecimal.
    pub(super) fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
        if bytes.iter().fold(true, |all, &byte| all & is_plain(byte)) {
            return self.out.extend_from_slice(bytes);
        }
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        for &byte in bytes {
            if is_plain(byte) {
                self.out.push(byte);
            } else {
                self.out.extend([b'\\', digit(byte >> 4), digit(byte & 15)]);
            }
        }
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.put("\"");
        self.escaped(bytes, |byte| {
            (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
        });
        self.put("\"");
    }

    pub(super) fn string(&mut self, name: Name) {
        self.quoted(self.cx.bytes(name));
    }

    /// Puts what follows a sigil, in quotes if it needs them.
    #[inline]
    pub(super) fn identifier(&mut self, name: Name) {
        let bytes = self.cx.bytes(name);
        let starts_well = bytes.first().is_some_and(|first| !first.is_ascii_digit());
        if starts_well && bytes.iter().all(|&byte| is_name_byte(byte) && byte != b'$') {
            self.out.extend_from_slice(bytes);
        } else {
            self.quoted(bytes);
        }
    }

    pub(super) fn address_space(&mut self, before: &str, space: u32) {
        self.put(before);
        self.put("addrspace(");
        self.number(space.into());
        self.put(")");
    }

    #[inline(always)]
    pub(super) fn ty(&mut self, ty: Type) {
        match ty {
            Type::PTR => self.put("ptr"),
            Type::I32 => self.put("i32"),
            Type::I64 => self.put("i64"),
            _ => self.other_type(ty),
        }
    }

    fn other_type(&mut self, ty: Type) {
        match *self.cx.type_data(ty) {
            TypeData::Void => self.put("void"),
            TypeData::Token => self.put("token"),
            TypeData::Metadata => self.put("metadata"),
            TypeData::Label => self.put("label"),
            TypeData::Int(bits @ 1..) => {
                self.put("i");
                self.number(bits.into());
            }
            TypeData::Float(kind) => self.put(word_for(FLOATS, kind).unwrap_or_default()),
            TypeData::Ptr(space) => self.address_space("ptr ", space),
            TypeData::Array { element, len } => self.sequence("[", len, element, "]"),
            TypeData::Vector { element, len, scalable } => {
                self.sequence(if scalable { "<vscale x " } else { "<" }, len.into(), element, ">");
            }
            TypeData::Struct(_) => self.struct_body(ty),
            TypeData::Named { name, numbered } => {
                self.put("%");
                if numbered { self.raw(name) } else { self.identifier(name) }
            }
            TypeData::Function(ref function) => {
                self.result_type(&function.results);
                self.put(" (");
                self.types(&function.params);
                if function.variadic {
                    self.separate(function.params.len());
                    self.put("...");
                }
                self.put(")");
            }
            TypeData::Dialect { name, params } => match &*self.cx.text(name) {
                AMX_TYPE => self.put("x86_amx"),
                TARGET_TYPE => self.target_type(self.cx.items(params)),
                other => self.unspellable(format!("the type '{other}'")),
            },
            TypeData::Index => self.unspellable("the type 'index'".into()),
            _ => self.unspellable("a type that only MLIR has, such as a memref or a tensor".into()),
        }
    }

    pub(super) fn result_type(&mut self, results: &[Type]) {
        match *results {
            [] => self.put("void"),
            [result] => self.ty(result),
            _ => self.unspellable("a function with several results".into()),
        }
    }

    fn types(&mut self, types: &[Type]) {
        self.parameters(types, Self::ty);
    }

    fn parameters<T: Copy>(&mut self, items: &[T], put: impl Fn(&mut Self, T)) {
        let start = self.out.len();
        for (index, &item) in items.iter().enumerate() {
            self.separate(index);
            let room = if self.fault.is_some() { MAX_SHOWN_TYPE_LIST } else { MAX_TYPE_LIST };
            if self.out.len() - start > room {
                return self.unspellable(format!("a type of over {} MiB", MAX_TYPE_LIST >> 20));
            }
            put(self, item);
        }
    }

    fn sequence(&mut self, open: &str, len: u64, element: Type, close: &str) {
        self.put(open);
        self.number(len);
        self.put(" x ");
        self.ty(element);
        self.put(close);
    }

    pub(super) fn struct_body(&mut self, ty: Type) {
        let Some(members) = self.cx.struct_type(ty) else { return self.put("opaque") };
        if members.fields.is_empty() {
            return self.put(if members.packed { "<{}>" } else { "{}" });
        }
        self.put(if members.packed { "<{ " } else { "{ " });
        self.types(&members.fields);
        self.put(if members.packed { " }>" } else { " }" });
    }

    fn target_type(&mut self, params: &[Attr]) {
        self.put("target(");
        self.parameters(params, |text, param| match param {
            Attr::String(name) => text.string(name),
            Attr::Type(ty) => text.ty(ty),
            Attr::Int(number) => text.number(number),
            _ => text.unspellable("this parameter of a target's type".into()),
        });
        self.put(")");
    }
}
