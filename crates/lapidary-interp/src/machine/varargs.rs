//! Variable arguments.
//!
//! Front ends read a `va_list` with inline code that knows its layout. So all such arguments are
//! put in memory, and the list says that the registers are used up.

use lapidary_ir::{Attr, Int, Name, Type};

use super::{Call, Machine, Outside};
use crate::datum::{Datum, Scalar};
use crate::memory::Origin;
use crate::stop::{Step, malformed};

/// The layout of a `va_list`.
struct ListLayout {
    size: u64,
    /// Where the pointer to the next argument in memory is.
    cursor: u64,
    /// Where the 32-bit counters of registers are, and the values that say that none is left.
    counters: &'static [(u64, u128)],
}

impl Machine<'_> {
    fn slot_size(&self) -> u64 {
        u64::from(self.pointer_bits().div_ceil(8))
    }

    fn list_layout(&self) -> ListLayout {
        let triple = match &self.outside {
            Outside::Process(process) => &process.triple[..],
            Outside::Observer(_) => "",
        };
        let is = |word| triple.contains(word);
        if is("x86_64") && !is("windows") && self.slot_size() == 8 {
            ListLayout { size: 24, cursor: 8, counters: &[(0, 48), (4, 176)] }
        } else if is("aarch64") && !is("windows") && !is("apple") {
            ListLayout { size: 32, cursor: 0, counters: &[(24, 0), (28, 0)] }
        } else {
            ListLayout { size: self.slot_size(), cursor: 0, counters: &[] }
        }
    }

    /// Where an argument of type `ty` starts if the one before ends at `end`, and where it ends.
    fn vararg_span(&self, end: u64, ty: Type) -> Step<(u64, u64)> {
        let (layout, slot) = (self.layout(ty)?, self.slot_size());
        let align = if slot < 8 { slot } else { layout.align.max(slot) };
        let start = end.checked_next_multiple_of(align).ok_or_else(malformed)?;
        Ok((start, start.saturating_add(layout.size)))
    }

    /// Puts the arguments after the first `fixed` in a stack slot.
    pub(crate) fn spill_varargs(&mut self, call: &Call, fixed: usize) -> Step<Scalar> {
        let (mut end, mut placed) = (0, Vec::new());
        for index in fixed..call.args.len() {
            let copied = match self.find_attr(&call.param_attrs(index), Name::BYVAL) {
                Some(Attr::Type(ty)) => Some(ty),
                _ => None,
            };
            let span = self.vararg_span(end, copied.unwrap_or(call.arg_types[index]))?;
            placed.push((index, span, copied.is_some()));
            end = span.1;
        }
        let area = self.allocate(Origin::Stack, end, 64, self.pointer_bits())?;
        for (index, (start, end), is_copied) in placed {
            match &call.args[index] {
                &Datum::Scalar(from) if is_copied => {
                    self.copy_bytes(area.plus(start), from, end - start, false)?;
                }
                arg => self.store(area.plus(start), call.arg_types[index], arg)?,
            }
        }
        Ok(area)
    }

    pub(super) fn start_varargs(&mut self, list: Scalar) -> Step {
        let area = self.frame()?.varargs.ok_or_else(malformed)?;
        let layout = self.list_layout();
        self.set_bytes(list, &Int::new(8, 0).into(), layout.size)?;
        for &(offset, used_up) in layout.counters {
            self.store(list.plus(offset), Type::I32, &Int::new(32, used_up).into())?;
        }
        self.store(list.plus(layout.cursor), Type::PTR, &area.into())
    }

    pub(super) fn copy_varargs(&mut self, to: Scalar, from: Scalar) -> Step {
        self.copy_bytes(to, from, self.list_layout().size, true)
    }

    /// The next argument of the list that lies at `list`.
    pub(super) fn next_vararg(&mut self, list: Scalar, ty: Type) -> Step<Datum> {
        let place = list.plus(self.list_layout().cursor);
        let cursor = self.load(place, Type::PTR)?;
        let mut cursor = self.demand(&cursor, "the argument list")?;
        let value = self.take_vararg(&mut cursor, ty)?;
        self.store(place, Type::PTR, &cursor.into()).map(|()| value)
    }

    /// The cursor of a `va_list` that was passed to a library function.
    pub(crate) fn passed_varargs(&mut self, list: Scalar) -> Step<Scalar> {
        let layout = self.list_layout();
        if layout.counters.is_empty() {
            return Ok(list);
        }
        let cursor = self.load(list.plus(layout.cursor), Type::PTR)?;
        self.demand(&cursor, "the argument list")
    }

    pub(crate) fn take_vararg(&mut self, cursor: &mut Scalar, ty: Type) -> Step<Datum> {
        let (start, end) = self.vararg_span(cursor.address(), ty)?;
        let value = self.load(cursor.plus(start - cursor.address()), ty)?;
        *cursor = cursor.plus(end - cursor.address());
        Ok(value)
    }
}
