//! Attributes and calling conventions.

use lapidary_ir::{Attr, Dict, Effects, MemoryEffects, Name, NamedAttr};
use smallvec::SmallVec;

use super::cursor::{Parsed, fail};
use super::parser::Parser;
use crate::spelling::{ACCESSES, MEMORY_KINDS};

/// Where attributes stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// On a parameter or a result.
    Value,
    /// On a function, a call or a variable.
    Function,
    /// In `attributes #N = { ... }`.
    Group,
}

/// What follows an attribute's keyword.
enum Shape {
    Nothing,
    Alignment,
    Number,
    Type,
    Memory,
    Range,
    Text,
    OptionalText,
}

fn value_attribute(word: &[u8]) -> Option<Shape> {
    Some(match word {
        b"noundef" | b"nonnull" | b"noalias" | b"nocapture" | b"signext" | b"zeroext"
        | b"noext" | b"readnone" | b"readonly" | b"writeonly" | b"writable" | b"returned"
        | b"immarg" | b"inreg" | b"nest" | b"nofree" | b"allocalign" | b"allocptr"
        | b"dead_on_unwind" | b"swifterror" | b"swiftself" | b"swiftasync" => Shape::Nothing,
        b"align" | b"alignstack" => Shape::Alignment,
        b"dereferenceable" | b"dereferenceable_or_null" => Shape::Number,
        b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" | b"elementtype" => {
            Shape::Type
        }
        b"range" => Shape::Range,
        b"captures" | b"initializes" | b"nofpclass" => Shape::Text,
        b"dead_on_return" => Shape::OptionalText,
        _ => return None,
    })
}

#[rustfmt::skip]
fn function_attribute(word: &[u8]) -> Option<Shape> {
    Some(match word {
        b"alwaysinline" | b"argmemonly" | b"builtin" | b"cold" | b"convergent" | b"coro_elide_safe"
        | b"coro_only_destroy_when_complete" | b"disable_sanitizer_instrumentation"
        | b"fn_ret_thunk_extern" | b"hot" | b"hybrid_patchable" | b"inaccessiblememonly"
        | b"inaccessiblemem_or_argmemonly" | b"inlinehint" | b"jumptable" | b"minsize"
        | b"mustprogress" | b"naked" | b"nobuiltin" | b"nocallback" | b"nocf_check"
        | b"nocreateundeforpoison" | b"nodivergencesource" | b"noduplicate" | b"nofree"
        | b"noimplicitfloat" | b"noinline" | b"nomerge" | b"nonlazybind" | b"nooutline"
        | b"noprofile" | b"norecurse" | b"noredzone" | b"noreturn" | b"nosanitize_bounds"
        | b"nosanitize_coverage" | b"nosync" | b"nounwind" | b"null_pointer_is_valid" | b"optdebug"
        | b"optforfuzzing" | b"optnone" | b"optsize" | b"presplitcoroutine" | b"readnone"
        | b"readonly" | b"returns_twice" | b"safestack" | b"sanitize_address"
        | b"sanitize_alloc_token" | b"sanitize_hwaddress" | b"sanitize_memory" | b"sanitize_memtag"
        | b"sanitize_numerical_stability" | b"sanitize_realtime" | b"sanitize_realtime_blocking"
        | b"sanitize_thread" | b"sanitize_type" | b"shadowcallstack" | b"skipprofile"
        | b"speculatable" | b"speculative_load_hardening" | b"ssp" | b"sspreq" | b"sspstrong"
        | b"strictfp" | b"willreturn" | b"writeonly" => Shape::Nothing,
        b"align" | b"alignstack" => Shape::Alignment,
        b"preallocated" => Shape::Type,
        b"memory" => Shape::Memory,
        b"allockind" | b"allocsize" | b"vscale_range" => Shape::Text,
        b"uwtable" => Shape::OptionalText,
        _ => return None,
    })
}

const CONVENTIONS: &str = "fastcc coldcc tailcc swiftcc swifttailcc ghccc anyregcc graalcc
    preserve_mostcc preserve_allcc preserve_nonecc cxx_fast_tlscc cfguard_checkcc intel_ocl_bicc
    x86_stdcallcc x86_fastcallcc x86_thiscallcc x86_vectorcallcc x86_regcallcc x86_intrcc
    x86_64_sysvcc win64cc arm_apcscc arm_aapcscc arm_aapcs_vfpcc aarch64_vector_pcs
    aarch64_sve_vector_pcs aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x1
    aarch64_sme_preservemost_from_x2 msp430_intrcc avr_intrcc avr_signalcc m68k_rtdcc ptx_kernel
    ptx_device spir_kernel spir_func hhvmcc hhvm_ccc amdgpu_vs amdgpu_ls amdgpu_hs amdgpu_es
    amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_kernel amdgpu_gfx
    amdgpu_gfx_whole_wave riscv_vector_cc riscv_vls_cc cheriot_compartmentcallcc
    cheriot_compartmentcalleecc cheriot_librarycallcc";

impl Parser<'_, '_> {
    /// A calling convention; [`Name::EMPTY`] for C's.
    pub(super) fn convention(&mut self) -> Parsed<Name> {
        let word = self.peek_word();
        if let b"cc" | [b'c', b'c', b'0'..=b'9', ..] = word {
            self.advance(2);
            let number: u16 = self.number()?;
            return Ok(if number == 0 {
                Name::EMPTY
            } else {
                self.cx.name(format!("cc {number}"))
            });
        }
        if self.eat_word("ccc") || !(word.ends_with(b"cc") || word.contains(&b'_')) {
            return Ok(Name::EMPTY);
        }
        Ok(match self.eat_listed(CONVENTIONS) {
            Some("riscv_vls_cc") if self.peek() == b'(' => {
                let length: u32 = self.parenthesized(|parser| parser.number())?;
                self.cx.name(format!("riscv_vls_cc({length})"))
            }
            word => self.cx.name(word.unwrap_or_default()),
        })
    }

    #[inline]
    pub(super) fn attributes(&mut self, place: Place) -> Parsed<Dict> {
        if !matches!(self.peek(), b'a'..=b'z' | b'"' | b'#') {
            return Ok(Dict::EMPTY);
        }
        self.attribute_list(place)
    }

    fn attribute_list(&mut self, place: Place) -> Parsed<Dict> {
        let cx = self.cx;
        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        let mut groups = SmallVec::<[Dict; 2]>::new();
        loop {
            if self.peek() == b'#' && self.byte(1).is_ascii_digit() && place == Place::Function {
                // LLVM takes a group that is never defined as empty.
                groups.extend(self.scope.attribute_groups.get(&self.cursor.id()?));
            } else if let Some(entry) = self.attribute(place)? {
                entries.push(entry);
            } else {
                break;
            }
        }
        if entries.is_empty() && groups.is_empty() {
            return Ok(Dict::EMPTY);
        }
        if let ([], [group]) = (&entries[..], &groups[..]) {
            return Ok(*group);
        }
        entries.extend(groups.iter().flat_map(|&group| cx.entries(group)).copied());
        Ok(self.dict_of_last(&mut entries))
    }

    /// The dictionary in which the last entry under each key wins.
    pub(super) fn dict_of_last(&self, entries: &mut SmallVec<[NamedAttr; 8]>) -> Dict {
        let key = |entry: &NamedAttr| (entry.key, entry.quoted);
        let repeats = |at: usize| entries[..at].iter().any(|old| key(old) == key(&entries[at]));
        if entries.spilled() || (1..entries.len()).any(repeats) {
            let mut seen = rustc_hash::FxHashSet::default();
            entries.reverse();
            entries.retain(|entry| seen.insert(key(entry)));
            entries.reverse();
        }
        self.cx.dict(entries)
    }

    fn attribute(&mut self, place: Place) -> Parsed<Option<NamedAttr>> {
        if self.peek() == b'"' {
            let key = self.string_name()?;
            let value = if self.eat(b'=') { Attr::String(self.string_name()?) } else { Attr::Unit };
            return Ok(Some(NamedAttr { key, quoted: true, value }));
        }
        let word = self.peek_word();
        let shape =
            if place == Place::Value { value_attribute(word) } else { function_attribute(word) };
        let Some(shape) = shape else { return Ok(None) };
        self.advance(word.len());
        let value = match shape {
            Shape::Nothing => Attr::Unit,
            Shape::OptionalText if self.peek() != b'(' => Attr::Unit,
            Shape::Alignment if self.peek() == b'(' => {
                Attr::Int(self.parenthesized(Self::alignment)?)
            }
            Shape::Alignment => {
                if place == Place::Group {
                    self.expect(b'=')?;
                }
                Attr::Int(self.alignment()?)
            }
            Shape::Number => Attr::Int(self.parenthesized(|parser| parser.number())?),
            Shape::Type => Attr::Type(self.parenthesized(Self::any_type)?),
            Shape::Memory => self.memory_effects()?,
            Shape::Range => self.parenthesized(Self::range)?,
            Shape::Text | Shape::OptionalText => self.attribute_text()?,
        };
        Ok(Some(NamedAttr::new(self.cx.name(word), value)))
    }

    fn memory_effects(&mut self) -> Parsed<Attr> {
        const ACCESS: &str = "'none', 'read', 'write' or 'readwrite'";
        let mut effects = MemoryEffects::everywhere(Effects::empty());
        let mut seen_kind = false;
        self.expect(b'(')?;
        loop {
            if let Some(kind) = self.eat_any(MEMORY_KINDS) {
                self.expect(b':')?;
                effects = effects.with(kind, self.expect_any(ACCESSES, ACCESS)?);
                seen_kind = true;
            } else if seen_kind {
                return self.expected("a kind of memory, such as 'argmem'");
            } else {
                effects = MemoryEffects::everywhere(self.expect_any(ACCESSES, ACCESS)?);
            }
            if !self.continue_list(b')')? {
                return Ok(Attr::Memory(effects));
            }
        }
    }

    fn range(&mut self) -> Parsed<Attr> {
        let (at, ty) = (self.pos, self.ty()?);
        let Some(width) = self.cx.int_width(ty) else {
            return fail(at, "a range needs an integer type");
        };
        let start = self.integer(ty, width)?;
        self.expect(b',')?;
        let end = self.integer(ty, width)?;
        if start == end && !self.cx.is_zero(start) {
            return fail(at, "the bounds of a range must differ, unless both are 0");
        }
        Ok(Attr::List(self.cx.attr_list(&[Attr::Const(start), Attr::Const(end)])))
    }

    /// What stands between parentheses, spaced as LLVM would.
    fn attribute_text(&mut self) -> Parsed<Attr> {
        self.expect(b'(')?;
        let (mut text, mut depth) = (SmallVec::<[u8; 64]>::new(), 0usize);
        while depth > 0 || !self.eat(b')') {
            let (at, token) = (self.pos, self.token()?);
            match token {
                b"(" => depth += 1,
                b")" => depth -= 1,
                b"," | b":" | [b'"' | b'-' | b'a'..=b'z' | b'0'..=b'9', ..] => {}
                _ => return fail(at, "expected ')'"),
            }
            if !matches!(token, b")" | b"," | b":") && text.last().is_some_and(|&last| last != b'(')
            {
                text.push(b' ');
            }
            text.extend_from_slice(token);
        }
        Ok(Attr::Text(self.cx.name(text)))
    }
}
