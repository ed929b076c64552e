//! Attributes: data that is fixed at compile time.
//!
//! One [`Dict`] serves LLVM's attribute sets, its metadata attachments and MLIR's dictionaries.

use crate::handle::handle;
use crate::{Context, Handle, Md, MemoryEffects, Name, Symbol, Type, Value};

handle! {
    /// An interned sequence of named attributes, in the order written.
    pub Dict
}

handle! {
    /// An interned sequence of attributes.
    pub AttrList
}

impl Dict {
    /// The dictionary without entries.
    pub const EMPTY: Dict = Dict::at(0);
}

impl AttrList {
    /// The list without items.
    pub const EMPTY: AttrList = AttrList::at(0);
}

impl Default for Dict {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// A piece of compile-time data.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Attr {
    /// Nothing: the key alone has meaning, as in `nounwind`.
    Unit,
    /// A number without a type, as in `align 8`.
    Int(u64),
    /// A string.
    String(Name),
    /// A type, as in `byval(%struct.S)`.
    Type(Type),
    /// A constant.
    Const(Value),
    /// A global.
    Symbol(Symbol),
    /// A metadata node, as in `!tbaa !5`.
    Metadata(Md),
    /// What `memory(...)` says.
    Memory(MemoryEffects),
    /// A sequence. `range(i8 1, 5)` is a list of its two constants.
    List(AttrList),
    /// A nested dictionary.
    Dict(Dict),
    /// Source text that is kept as written, such as what stands inside `allocsize(...)`.
    #[doc(hidden)]
    Text(Name),
    /// One that only MLIR has, such as an affine map.
    #[doc(hidden)]
    Mlir(crate::dialects::MlirAttrId),
}

/// An entry of a [`Dict`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttr {
    /// The name.
    pub key: Name,
    /// Whether the key is one of LLVM's free-form strings, as in `"target-cpu"="x86-64"`.
    pub quoted: bool,
    /// The data.
    pub value: Attr,
}

impl NamedAttr {
    /// An entry whose key is a keyword.
    pub fn new(key: Name, value: Attr) -> Self {
        Self { key, quoted: false, value }
    }
}

/// The attributes of a function or of a call.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct SignatureAttrs {
    /// Those of the function or call as a whole.
    pub function: Dict,
    /// Those of the result.
    pub result: Dict,
    /// Those of each parameter. Parameters past the end have none.
    pub params: Box<[Dict]>,
}

impl SignatureAttrs {
    /// The attributes of the parameter at `index`.
    #[inline]
    pub fn param(&self, index: usize) -> Dict {
        self.params.get(index).copied().unwrap_or_default()
    }
}

impl Context {
    /// Interns a dictionary.
    #[inline]
    pub fn dict(&self, entries: &[NamedAttr]) -> Dict {
        if entries.is_empty() { Dict::EMPTY } else { Dict::at(self.dicts.intern_slice(entries)) }
    }

    /// The entries of a dictionary.
    #[inline]
    pub fn entries(&self, dict: Dict) -> &[NamedAttr] {
        if dict == Dict::EMPTY { &[] } else { self.dicts.get(dict.index()) }
    }

    /// The first entry under the keyword `key`.
    #[inline]
    pub fn attr(&self, dict: Dict, key: Name) -> Option<Attr> {
        let found = self.entries(dict).iter().find(|entry| entry.key == key && !entry.quoted);
        found.map(|entry| entry.value)
    }

    /// Whether there is an entry under the keyword `key`.
    #[inline]
    pub fn has_attr(&self, dict: Dict, key: Name) -> bool {
        self.attr(dict, key).is_some()
    }

    /// The number under `key`.
    pub fn int_attr(&self, dict: Dict, key: Name) -> Option<u64> {
        match self.attr(dict, key)? {
            Attr::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The metadata node under `key`.
    pub fn md_attr(&self, dict: Dict, key: Name) -> Option<Md> {
        match self.attr(dict, key)? {
            Attr::Metadata(node) => Some(node),
            _ => None,
        }
    }

    /// The value of the free-form attribute `"key"="value"`; empty for a bare `"key"`.
    pub fn string_attr(&self, dict: Dict, key: &str) -> Option<&[u8]> {
        let named = |entry: &&NamedAttr| entry.quoted && self.bytes(entry.key) == key.as_bytes();
        match self.entries(dict).iter().find(named)?.value {
            Attr::String(text) => Some(self.bytes(text)),
            _ => Some(&[]),
        }
    }

    /// `dict` with `entry` in place of any under the same key.
    pub fn with_entry(&self, dict: Dict, entry: NamedAttr) -> Dict {
        let mut entries = self.entries(dict).to_vec();
        match entries.iter_mut().find(|old| (old.key, old.quoted) == (entry.key, entry.quoted)) {
            Some(old) => *old = entry,
            None => entries.push(entry),
        }
        self.dict(&entries)
    }

    /// The entries of `dict` that `keep` accepts.
    pub fn retain_attrs(&self, dict: Dict, keep: impl Fn(&NamedAttr) -> bool) -> Dict {
        let entries = self.entries(dict);
        if entries.iter().all(&keep) {
            return dict;
        }
        self.dict(&entries.iter().copied().filter(keep).collect::<Vec<_>>())
    }

    /// Interns a list.
    pub fn attr_list(&self, items: &[Attr]) -> AttrList {
        AttrList::at(self.lists.intern_slice(items))
    }

    /// The items of a list.
    pub fn items(&self, list: AttrList) -> &[Attr] {
        self.lists.get(list.index())
    }
}
