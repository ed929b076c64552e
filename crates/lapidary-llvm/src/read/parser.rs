//! The state that every part of the reader shares.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use lapidary_ir::{Context, Diagnostic, Dict, Flags, MAX_NESTING, Md, Name, Symbol, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, Id, Parsed, fail, fault};
use crate::spelling::Words;

/// Entries by name or number. Numbers index a vector as far as they are dense.
pub(super) struct IdMap<'a, T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    named: FxHashMap<Cow<'a, [u8]>, T>,
}

impl<T> Default for IdMap<'_, T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), named: FxHashMap::default() }
    }
}

impl<'a, T: Copy> IdMap<'a, T> {
    /// A map in which the numbers below `len` are quick.
    pub(super) fn with_dense(len: usize) -> Self {
        Self { dense: vec![None; len], ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn get(&self, id: &Id<'_>) -> Option<T> {
        match id {
            Id::Number(number) => match self.dense.get(*number as usize) {
                Some(entry) => *entry,
                None => self.sparse.get(number).copied(),
            },
            Id::Name(name) => self.named.get(&**name).copied(),
        }
    }

    /// Returns the entry that was there.
    #[inline(always)]
    pub(super) fn insert(&mut self, id: Id<'a>, value: T) -> Option<T> {
        match id {
            Id::Number(number) => match self.dense.get_mut(number as usize) {
                Some(entry) => entry.replace(value),
                None => self.sparse.insert(number, value),
            },
            Id::Name(name) => self.named.insert(name, value),
        }
    }
}

/// What the module's names stand for.
#[derive(Default)]
pub(super) struct Scope<'a> {
    /// Each with how deeply it nests.
    pub(super) types: IdMap<'a, (Type, usize)>,
    pub(super) attribute_groups: IdMap<'a, Dict>,
    pub(super) comdats: FxHashSet<Name>,
    /// The address of each global.
    pub(super) globals: IdMap<'a, Value>,
    /// The intrinsics that are called without a declaration, by name and signature.
    pub(super) undeclared: FxHashMap<(Name, Type), Value>,
    pub(super) nodes: IdMap<'a, Md>,
}

/// What parsing an item found that can be settled only when all have been parsed.
#[derive(Default)]
pub(super) struct Findings {
    error: Option<Box<Diagnostic>>,
    /// A use of an undefined name. It yields to any error, which may have hidden the definition.
    undefined: Option<Box<Diagnostic>>,
    /// The function, label and offset of each `blockaddress`.
    pub(super) block_addresses: Vec<(Symbol, Name, usize)>,
    /// The name, signature and offset of each call of an intrinsic that has no symbol yet.
    pub(super) undeclared: Vec<(Name, Type, usize)>,
}

fn keep_first(first: &mut Option<Box<Diagnostic>>, other: Option<Box<Diagnostic>>) {
    *first = first.take().into_iter().chain(other).min_by_key(|error| error.origin);
}

impl Findings {
    /// The result's value; or notes its error.
    pub(super) fn check<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| keep_first(&mut self.error, Some(error))).ok()
    }

    pub(super) fn note_undefined(&mut self, at: usize, message: String) {
        keep_first(&mut self.undefined, Some(fault(at, message)));
    }

    pub(super) fn merge(&mut self, other: Findings) {
        keep_first(&mut self.error, other.error);
        keep_first(&mut self.undefined, other.undefined);
        self.block_addresses.extend(other.block_addresses);
        self.undeclared.extend(other.undeclared);
    }

    /// Takes the error to report.
    pub(super) fn verdict(&mut self) -> Parsed<()> {
        self.error.take().or(self.undefined.take()).map_or(Ok(()), Err)
    }
}

/// Parses one item.
pub(super) struct Parser<'a, 's> {
    pub(super) cursor: Cursor<'a>,
    pub(super) cx: &'s Context,
    pub(super) scope: &'s Scope<'a>,
    pub(super) findings: &'s mut Findings,
    pub(super) depth: usize,
}

impl<'a> Deref for Parser<'a, '_> {
    type Target = Cursor<'a>;
    #[inline(always)]
    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

pub(super) fn too_deep<T>(at: usize) -> Parsed<T> {
    fail(at, format!("nesting is deeper than the limit of {MAX_NESTING} levels"))
}

impl Parser<'_, '_> {
    /// Parses one level deeper.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return too_deep(self.pos);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses what commas separate between two brackets.
    #[inline]
    pub(super) fn list(
        &mut self,
        [open, close]: [u8; 2],
        mut element: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut more = self.open_list(open, close)?;
        while more {
            element(self)?;
            more = self.continue_list(close)?;
        }
        Ok(())
    }

    /// Enters a list. Returns whether it has an element.
    #[inline]
    pub(super) fn open_list(&mut self, open: u8, close: u8) -> Parsed<bool> {
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Moves on after an element of a list. Returns whether another follows.
    #[inline]
    pub(super) fn continue_list(&mut self, close: u8) -> Parsed<bool> {
        match self.peek() {
            b',' => Ok(self.eat(b',')),
            _ if self.eat(close) => Ok(false),
            _ => self.expected(&format!("',' or '{}'", char::from(close))),
        }
    }

    pub(super) fn parenthesized<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(b'(')?;
        let parsed = parse(self)?;
        self.expect(b')')?;
        Ok(parsed)
    }

    pub(super) fn string_name(&mut self) -> Parsed<Name> {
        Ok(self.cx.name(self.cursor.string()?))
    }

    /// Any of `words`, in any order.
    #[inline(always)]
    pub(super) fn flags(&mut self, words: &Words<Flags>) -> Flags {
        let mut flags = Flags::NONE;
        while self.peek().is_ascii_lowercase()
            && let Some(flag) = self.eat_any(words)
        {
            flags |= flag;
        }
        flags
    }

    #[inline(always)]
    pub(super) fn alignment(&mut self) -> Parsed<u64> {
        let (at, align) = (self.pos, self.number::<u64>()?);
        if !align.is_power_of_two() || align > 1 << 32 {
            return fail(at, "an alignment must be a power of two, and at most 2^32");
        }
        Ok(align)
    }
}
