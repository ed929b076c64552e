//! How types lie in memory: LLVM's data layout string, and the sizes and offsets that follow.

use crate::{Context, Handle, StructType, Type, TypeData};

/// The size and alignment of a type, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// What a store of the type may overwrite.
    pub store_size: u64,
    /// The distance between elements of an array of the type.
    pub size: u64,
    /// The alignment that the ABI requires.
    pub align: u64,
    /// Where each member of a structure starts.
    pub offsets: Box<[u64]>,
}

/// The pointers of one address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointerLayout {
    /// The width of the representation.
    pub bits: u32,
    /// The width in which offsets are computed.
    pub index_bits: u32,
    /// The ABI's alignment in bytes.
    pub align: u64,
}

/// A parsed data layout string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// The address space of stack slots.
    pub alloca_space: u32,
    /// The address space of functions.
    pub program_space: u32,
    /// The address space of variables that passes create.
    pub global_space: u32,
    /// The integer widths that the machine has registers for.
    pub native_widths: Vec<u32>,
    non_integral: Vec<u32>,
    aggregate_align: u64,
    /// Like `aligns`, for the preferred alignments. Aggregates are `a`; pointers `p`, by space.
    preferred: Vec<(char, u64, u64)>,
    pointers: Vec<(u32, PointerLayout)>,
    /// Kind (`i`, `f` or `v`), width in bits, and alignment. Later entries win.
    aligns: Vec<(char, u64, u64)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |kind, bits: u64| (kind, bits, bits / 8);
        let mut aligns = vec![('i', 1, 1), ('i', 64, 4)];
        aligns.extend([8, 16, 32].map(|bits| natural('i', bits)));
        Self {
            text: String::new(),
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
            native_widths: Vec::new(),
            non_integral: Vec::new(),
            aggregate_align: 1,
            preferred: vec![('a', 0, 8), ('i', 64, 8)],
            pointers: vec![(0, PointerLayout { bits: 64, index_bits: 64, align: 8 })],
            aligns,
        }
    }
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24)
}

fn alignment(text: &str) -> Option<u64> {
    let bits = number(text)?;
    (bits == 0 || (bits >= 8 && bits.is_power_of_two())).then_some(u64::from(bits / 8).max(1))
}

impl DataLayout {
    /// Reads a layout string such as `e-m:e-i64:64-n8:16:32:64-S128`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for item in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(item).ok_or_else(|| format!("malformed data layout item '{item}'"))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Option<()> {
        let (kind, rest) = item.split_at_checked(1)?;
        let mut parts = rest.split(':');
        self.note_preference(kind, rest);
        match kind {
            "e" | "E" if rest.is_empty() => self.big_endian = kind == "E",
            "A" => self.alloca_space = number(rest)?,
            "P" => self.program_space = number(rest)?,
            "G" => self.global_space = number(rest)?,
            "S" => _ = alignment(rest)?,
            "m" | "F" | "s" => {}
            "n" if rest.starts_with("i:") => {
                self.non_integral.extend(parts.skip(1).map(number).collect::<Option<Vec<_>>>()?);
            }
            "n" => self.native_widths = parts.map(number).collect::<Option<_>>()?,
            "a" => self.aggregate_align = alignment(parts.nth(1)?)?,
            "i" | "f" | "v" => {
                let bits = number(parts.next()?)?;
                self.aligns.push((kind.chars().next()?, bits.into(), alignment(parts.next()?)?));
            }
            "p" => {
                let head = parts.next()?.split('(').next()?;
                let digits = head.trim_start_matches(['u', 'e']);
                let space = if digits.is_empty() { 0 } else { number(digits)? };
                if digits.len() != head.len() {
                    self.non_integral.push(space);
                }
                let bits = number(parts.next()?).filter(|&bits| bits > 0)?;
                let align = alignment(parts.next()?)?;
                let index_bits =
                    parts.nth(1).map_or(Some(bits), number).filter(|&bits| bits > 0)?;
                self.pointers.push((space, PointerLayout { bits, index_bits, align }));
            }
            _ => return None,
        }
        Some(())
    }

    fn note_preference(&mut self, kind: &str, rest: &str) -> Option<()> {
        let kind = kind.chars().next().filter(|kind| "aifvp".contains(*kind))?;
        let mut parts = rest.split(':');
        let key = number(parts.next()?).unwrap_or(0);
        let preferred = alignment(parts.skip(usize::from(kind == 'p')).take(2).last()?)?;
        self.preferred.push((kind, key.into(), preferred));
        Some(())
    }

    /// The layout of a module that names its target but no layout. It has no string.
    #[doc(hidden)]
    pub fn implied_by(triple: &str) -> Self {
        let layout = Self::parse(crate::triples::implied_layout(triple)).unwrap_or_default();
        Self { text: String::new(), ..layout }
    }

    /// The string that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The pointers of `space`, which default to those of space 0.
    #[inline]
    pub fn pointer(&self, space: u32) -> PointerLayout {
        let find = |space| self.pointers.iter().rfind(|entry| entry.0 == space);
        find(space).or_else(|| find(0)).unwrap_or(&self.pointers[0]).1
    }

    /// Whether pointers of `space` convert to integers and back without loss.
    pub fn is_integral(&self, space: u32) -> bool {
        let pointer = self.pointer(space);
        !self.non_integral.contains(&space) && pointer.bits == pointer.index_bits
    }

    /// Floats and vectors without an entry are aligned to their size.
    fn exact_align(&self, kind: char, bits: u64) -> u64 {
        let entry = self.aligns.iter().rfind(|entry| entry.0 == kind && entry.1 == bits);
        entry.map_or(bits.div_ceil(8).next_power_of_two(), |entry| entry.2)
    }

    /// Integers without an entry take that of the next wider one, or else of the widest.
    fn int_align(&self, bits: u64) -> u64 {
        self.exact_align('i', self.nearest_int(bits))
    }

    fn nearest_int(&self, bits: u64) -> u64 {
        let widths = || self.aligns.iter().filter(|entry| entry.0 == 'i').map(|entry| entry.1);
        widths().filter(|&width| width >= bits).min().or_else(|| widths().max()).unwrap_or(bits)
    }
}

impl Context {
    /// The layout of a type whose size is a known constant.
    #[inline]
    pub fn layout(&self, ty: Type) -> Option<&Layout> {
        self.types.get(ty.index()).layout.get_or_init(|| self.compute_layout(ty)).as_ref()
    }

    /// The alignment that a stack slot of this type has unless it states one.
    pub fn preferred_align(&self, ty: Type) -> Option<u64> {
        let (rules, required) = (self.data_layout(), self.layout(ty)?.align);
        let key = match *self.type_data(ty) {
            TypeData::Array { element, .. } => return self.preferred_align(element),
            TypeData::Struct(_) | TypeData::Named { .. } => ('a', 0),
            TypeData::Ptr(space) => ('p', space.into()),
            TypeData::Float(_) => ('f', self.bit_size(ty)?),
            TypeData::Vector { .. } => ('v', self.bit_size(ty)?),
            _ => ('i', rules.nearest_int(self.bit_size(ty)?)),
        };
        let stated = rules.preferred.iter().rfind(|entry| (entry.0, entry.1) == key);
        Some(stated.map_or(required, |entry| entry.2.max(required)))
    }

    /// The number of bits in an integer, a float, a pointer or a fixed vector of them.
    pub fn bit_size(&self, ty: Type) -> Option<u64> {
        match *self.type_data(ty) {
            TypeData::Int(bits) => Some(bits.into()),
            TypeData::Index => Some(self.data_layout().pointer(0).index_bits.into()),
            TypeData::Float(kind) => Some(kind.bits().into()),
            TypeData::Ptr(space) => Some(self.data_layout().pointer(space).bits.into()),
            TypeData::Vector { element, len, scalable: false } => {
                self.bit_size(element)?.checked_mul(len.into())
            }
            TypeData::Mlir(_) => self.int_width(ty).map(u64::from),
            _ => None,
        }
    }

    /// The integer type in which offsets from a scalar pointer of type `pointer` are computed.
    pub fn offset_type(&self, pointer: Type) -> Option<Type> {
        Some(self.int_type(self.data_layout().pointer(self.address_space(pointer)?).index_bits))
    }

    fn compute_layout(&self, ty: Type) -> Option<Layout> {
        let rules = self.data_layout();
        let (store_size, align) = match *self.type_data(ty) {
            TypeData::Array { element, len } => {
                let element = self.layout(element)?;
                (element.size.checked_mul(len)?, element.align)
            }
            TypeData::Struct(_) | TypeData::Named { .. } => {
                return self.struct_layout(self.struct_type(ty)?);
            }
            ref scalar => {
                let bits = self.bit_size(ty)?;
                let align = match *scalar {
                    TypeData::Ptr(space) => rules.pointer(space).align,
                    TypeData::Float(_) => rules.exact_align('f', bits),
                    TypeData::Vector { .. } => rules.exact_align('v', bits),
                    _ => rules.int_align(bits),
                };
                (bits.div_ceil(8), align)
            }
        };
        let size = store_size.checked_next_multiple_of(align)?;
        Some(Layout { store_size, size, align, offsets: Box::default() })
    }

    fn struct_layout(&self, members: &StructType) -> Option<Layout> {
        let (mut end, mut align) = (0u64, 1);
        let mut offsets = Vec::with_capacity(members.fields.len());
        for &field in &members.fields {
            let field = self.layout(field)?;
            let field_align = if members.packed { 1 } else { field.align };
            let start = end.checked_next_multiple_of(field_align)?;
            offsets.push(start);
            end = start.checked_add(field.size)?;
            align = align.max(field_align);
        }
        let store_size = end.checked_next_multiple_of(align)?;
        if !members.packed {
            align = align.max(self.data_layout().aggregate_align);
        }
        let size = store_size.checked_next_multiple_of(align)?;
        Some(Layout { store_size, size, align, offsets: offsets.into() })
    }
}
